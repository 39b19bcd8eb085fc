"""Two stand-ins for vSphere: govmomi's simulator, and a scripted server for what that lacks."""
