"""Two stand-ins for vSphere: govmomi's simulator, and a script for what that does not simulate."""
