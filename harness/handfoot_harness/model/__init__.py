"""Define the plain data types that the referee, the store and the viewers share."""
