"""Commands that talk to a service, through the client. They import it only once they run."""
