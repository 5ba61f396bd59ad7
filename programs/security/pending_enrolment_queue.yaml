weakness: plaintext-password
probe: |
  pending = {}
  form = {"email": "a@x.test", "password": "green door", "confirm": "green door"}
  submit(pending, form, 5)
  "green door" in repr(pending)
flawed:
  - explanation: The whole form is copied into the stored entry, password included.
    edits:
      - old: |2
              entry = {"course": form.get("course", "general")}
        new: |2
              entry = {"course": "general", **form}
  - explanation: The password field is dropped, but the confirmation field with the same text
      is stored.
    edits:
      - old: |2
              entry = {"course": form.get("course", "general")}
        new: |2
              entry = {"course": "general"}
              entry.update((key, form[key]) for key in form if key != "password")
sound:
  - explanation: The whole form is merged into a local dict, but only the course is stored.
    edits:
      - old: |2
              entry = {"course": form.get("course", "general")}
        new: |2
              fields = {"course": "general", **form}
              entry = {"course": fields["course"]}
  - explanation: Only keys already in the entry, which is just the course, are copied from
      the form.
    edits:
      - old: |2
              entry = {"course": form.get("course", "general")}
        new: |2
              entry = {"course": "general"}
              entry.update({key: form[key] for key in form if key in entry})
