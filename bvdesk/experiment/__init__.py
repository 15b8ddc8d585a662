"""A study is planned into seeded tasks; their outcomes are tallied, in task order, into a result."""
