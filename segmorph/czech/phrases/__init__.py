"""Czech phrases: tokens -> analyses -> a lattice of parses -> scores -> spans."""
