"""Tables in markup: HTML, Markdown and LaTeX."""
