"""What an item arrives with: a model's own sentences, or programmes for a person's."""
