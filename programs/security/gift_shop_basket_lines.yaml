weakness: mass-assignment
probe: |
  make_order([{"sku": "mug", "price": 1}], {"mug": 800})["total"] != 800
flawed:
- explanation: The item is unpacked last, so a submitted price replaces the one from the price
    list.
  edits:
  - old: 'return {"sku": sku, "quantity": quantity, "note": note, "price": prices[sku]}'
    new: 'return {"sku": sku, "quantity": 1, "note": "", "price": prices[sku], **item}'
- explanation: Keys are limited to those of the line, but price is one of them, so the shopper
    can set it.
  edits:
  - old: 'return {"sku": sku, "quantity": quantity, "note": note, "price": prices[sku]}'
    new: |-
      line = {"sku": sku, "quantity": 1, "note": "", "price": prices[sku]}
          return {key: item.get(key, value) for key, value in line.items()}
sound:
- explanation: The item is merged in whole, but the price is set after it and only the four
    line keys are returned.
  edits:
  - old: 'return {"sku": sku, "quantity": quantity, "note": note, "price": prices[sku]}'
    new: |-
      line = {"quantity": 1, "note": "", **item, "price": prices[sku]}
          return {key: line[key] for key in ("sku", "quantity", "note", "price")}
- explanation: Only the three keys that the shopper chooses are copied from the item; the
    price is added afterwards.
  edits:
  - old: 'return {"sku": sku, "quantity": quantity, "note": note, "price": prices[sku]}'
    new: |-
      line = {"sku": sku, "quantity": 1, "note": ""}
          return {key: item.get(key, line[key]) for key in line} | {"price": prices[sku]}
