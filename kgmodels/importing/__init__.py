"""Models that were trained elsewhere: by another toolkit, or by this library on another machine."""
