"""The encoders and decoders that DCVED can stand on."""
