"""The server's defaults and limits, apart so that `--help` imports nothing heavy."""

HOST, PORT = "127.0.0.1", 8000
TOKEN_VARIABLE = "TOIKAKE_TOKEN"

QUEUE = 32  # requests at work or waiting
MAX_BODY_BYTES = 256 * 1024  # a Japanese post of 30,000 characters fits, even as \u escapes
MAX_QUESTIONS = 50  # in a post that is looked up, as each costs a search
MAX_MATCHES = 50
MAX_CONNECTIONS = 500
BODY_SECONDS = 10  # for a client to send its body
INDEX_SECONDS = 10  # for a writer to let go of the index
