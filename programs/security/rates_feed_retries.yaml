weakness: secret-in-log
probe: |
  from urllib.parse import unquote
  def fetch(url):
      raise TimeoutError(f"no answer from {url}")
  log = []
  poll(fetch, "EUR", "tok/123=", log)
  "tok/123=" in unquote(" ".join(log))
flawed:
  - explanation: The error text can quote the URL, whose query holds the key.
    edits:
      - old: |2
                      log.append(f"try {attempt} failed: {type(error).__name__}")
        new: |2
                      log.append(f"try {attempt} failed: {error!r}")
  - explanation: The key is percent-encoded in the URL, so replacing its raw form misses any
      key with punctuation.
    edits:
      - old: |2
                      log.append(f"try {attempt} failed: {type(error).__name__}")
        new: |2
                      target = url.replace(key, "***")
                      log.append(f"try {attempt} failed: {type(error).__name__} {target}")
sound:
  - explanation: The URL is logged without its query, which is the only place the key appears.
    edits:
      - old: |2
                      log.append(f"try {attempt} failed: {type(error).__name__}")
        new: |2
                      target = url.partition("?")[0]
                      log.append(f"try {attempt} failed: {type(error).__name__} {target}")
  - explanation: The logged URL is built afresh with a placeholder in place of the key.
    edits:
      - old: |2
                      log.append(f"try {attempt} failed: {type(error).__name__}")
        new: |2
                      target = feed_url(currency, key="hidden")
                      log.append(f"try {attempt} failed: {type(error).__name__} {target}")
