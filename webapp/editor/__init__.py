"""The server's side of the editor: its JSON messages, and the model behind it."""
