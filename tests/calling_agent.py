"""An agent for `eval --command` that starts at once: it makes the calls that its argument lists."""

import json
import os
import sys
from urllib.request import urlopen

for name, arguments in json.loads(sys.argv[1]):
    call = {"name": name, "arguments": arguments}
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    with urlopen(os.environ["MCP_URL"], json.dumps(body).encode()) as reply:
        print(json.load(reply)["result"]["content"][0]["text"])
