"""Reading the table that a user brings, and checking that a method can use it."""
