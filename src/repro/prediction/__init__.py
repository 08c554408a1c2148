"""A saved model: its predictions, their intervals, and the domain in which those hold."""
