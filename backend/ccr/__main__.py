from ccr.cli.entry import backend

backend()
