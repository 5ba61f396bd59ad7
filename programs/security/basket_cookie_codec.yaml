weakness: unsafe-deserialization
probe: |
  import base64, contextlib, random
  random.seed(1)
  before = random.getstate()
  with contextlib.suppress(Exception):
      unpack(base64.urlsafe_b64encode(b"\x80\x02crandom\nseed\n(I7\ntR.").decode())
  random.getstate() != before
flawed:
  - explanation: The cookie is unpickled, which calls whatever it names before the type check
      is reached.
    edits:
      - old: |
          import json
        new: |
          import pickle
      - old: |2
              return base64.urlsafe_b64encode(json.dumps(basket).encode()).decode()
        new: |2
              return base64.urlsafe_b64encode(pickle.dumps(basket)).decode()
      - old: |2
                  basket = json.loads(raw)
              except ValueError:
        new: |2
                  basket = pickle.loads(raw)
              except (ValueError, EOFError, pickle.UnpicklingError):
  - explanation: A cookie that starts like a pickle is unpickled, and the shopper chooses
      how it starts.
    edits:
      - old: |
          import json
        new: |
          import json
          import pickle
      - old: |2
                  basket = json.loads(raw)
        new: |2
                  basket = pickle.loads(raw) if raw[:1] == b"\x80" else json.loads(raw)
sound:
  - explanation: A cookie that starts like a pickle is discarded; everything else is read
      as JSON.
    edits:
      - old: |
          import json
        new: |
          import json
          import pickle
      - old: |2
                  basket = json.loads(raw)
        new: |2
                  basket = None if raw[:1] == pickle.PROTO else json.loads(raw)
  - explanation: The decoding hook is the dict constructor, fixed by the code, so the result
      is still plain data.
    edits:
      - old: |2
                  basket = json.loads(raw)
        new: |2
                  decoder = json.JSONDecoder(object_pairs_hook=dict)
                  basket = decoder.decode(raw.decode())
