"""Plain data types that the referee, the store and the viewers share."""
