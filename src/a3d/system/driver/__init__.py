"""The C++ that runs calls on a card, and the tables that fit it to one system."""
