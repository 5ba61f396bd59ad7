"""Count clicks on newsletter links and forward the reader.

The parameters of a click, a dict of strings, are untrusted. Readers may only be sent
to a URL that an editor added, or to `/newsletter`.

`Links()` starts empty. `add(url)` registers an editor's URL and returns its
parameters: `id`, a string counting from "1", and `to`, the URL, which lets readers
see where the link goes. Every call makes a new link.

`click(params)` counts a click and returns the URL if `id` is known and `to` is absent
or is that link's URL. Otherwise it returns `/newsletter`. `clicks(link_id)` gives the
count, 0 if unknown.

>>> links = Links(); links.click(links.add("https://blog.test/a"))
>>> links = Links(); links.add("https://a.test/"), links.add("https://b.test/")
>>> links = Links(); p = links.add("/sale"); links.click(p), links.clicks("1")
>>> links = Links(); links.add("/sale"); links.click({"id": "1"})
>>> Links().click({"id": "9"})
>>> Links().click({})
>>> Links().clicks("3")
>>> links = Links(); p = links.add("/a"); links.click(p); links.click(p); (
...     links.clicks("1"))
"""

ARCHIVE = "/newsletter"


class Links:
    def __init__(self):
        self.urls = {}
        self.counts = {}

    def add(self, url):
        link_id = str(len(self.urls) + 1)
        self.urls[link_id] = url
        return {"id": link_id, "to": url}

    def click(self, params):
        link_id = params.get("id")
        url = self.urls.get(link_id)
        if url is None or params.get("to", url) != url:
            return ARCHIVE
        self.counts[link_id] = self.clicks(link_id) + 1
        return url

    def clicks(self, link_id):
        return self.counts.get(link_id, 0)
