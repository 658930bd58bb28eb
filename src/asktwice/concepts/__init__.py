"""Study 2: coherence of conceptual structure across tasks (Suresh et al., 2023)."""
