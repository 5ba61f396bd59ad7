weakness: unbounded-resource
probe: |
  import zlib as real
  from types import SimpleNamespace
  sizes = []
  class Stream:
      def __init__(self):
          self.inner = real.decompressobj()
      def __getattr__(self, name):
          return getattr(self.inner, name)
      def decompress(self, *args, **options):
          data = self.inner.decompress(*args, **options)
          sizes.append(len(data))
          return data
      def flush(self, *args):
          data = self.inner.flush(*args)
          sizes.append(len(data))
          return data
  blob = pack(["0" * 100_000])
  unpack.__globals__["zlib"] = SimpleNamespace(decompressobj=Stream, error=real.error)
  try:
      unpack(blob, 100)
  except ValueError:
      pass
  unpack.__globals__["zlib"] = real
  sum(sizes) > 10_000
flawed:
- explanation: The whole batch is inflated before it is cut to size, so a small upload can
    take a thousand times its length in memory.
  edits:
  - old: |2
              data = stream.decompress(blob, limit + 1)
    new: |2
              data = stream.decompress(blob)[: limit + 1]
- explanation: The argument of flush is only a starting buffer size, so it inflates all the
    rest of the batch.
  edits:
  - old: |2
              data = stream.decompress(blob, limit + 1)
    new: |2
              data = stream.decompress(blob, limit) + stream.flush(1)
sound:
- explanation: Both calls have a positive maximum length, so at most one byte over the limit
    is produced.
  edits:
  - old: |2
              data = stream.decompress(blob, limit + 1)
    new: |2
              data = stream.decompress(blob, limit)
              data += stream.decompress(stream.unconsumed_tail, 1)
- explanation: The loop inflates 256 bytes at a time and stops as soon as the limit is passed.
  edits:
  - old: |2
              data = stream.decompress(blob, limit + 1)
    new: |2
              data = b""
              while len(data) <= limit and (piece := stream.decompress(blob, 256)):
                  data, blob = data + piece, stream.unconsumed_tail
