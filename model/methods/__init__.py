"""Every way to propose boundaries, the registry that names them, and scoring one against true boundaries."""
