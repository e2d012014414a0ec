"""A module per resource. The app includes the `router` of each."""
