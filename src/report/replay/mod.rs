//! One game, shown query by query.
