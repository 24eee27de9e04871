"""What every layer speaks of: games, records, batches, evaluations, errors and notation."""
