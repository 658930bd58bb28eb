"""Study 1: accuracy and stability on repeated yes/no questions (Dentella et al., 2024)."""
