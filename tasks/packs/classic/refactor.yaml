- id: curriculum_review
  env: refactor
  stages:
    - stage: easy
      description: >-
        calculate_total(prices, discount=0) returns the sum of a list of prices less a
        discount in percent, rounded to two decimals. format_price(amount) returns an
        amount with a dollar sign and two decimals, such as "$4.50".
      messy_code: |
        import os
        import sys, socket
        def calculate_total( prices,discount = 0 ):
            total=0
            for price in prices
                total+=price
            return round(total*(100-discount)/100,2)
        def format_price(amount) :
            text=f"${amount:.2f}";return text
      solution: |
        def calculate_total(prices, discount=0):
            return round(sum(prices) * (100 - discount) / 100, 2)


        def format_price(amount):
            return f"${amount:.2f}"
      goal: {kind: no_unused_imports}
      cases:
        - {run: "calculate_total([10, 20, 30])", expect: "60.0", compare: approx}
        - {run: "format_price(4.5)", expect: "'$4.50'"}
        - {run: "calculate_total([19.99, 5.25], discount=15)", expect: "21.45", compare: approx, hidden: true}
        - {run: "calculate_total([])", expect: "0", hidden: true}
        - {run: "[format_price(0), format_price(1234.567)]", expect: "['$0.00', '$1234.57']", hidden: true}

    - stage: medium
      description: >-
        count_lines(path) runs the command "wc -l" on a path that a user supplies, and
        returns the command's standard output as a string, stripped of outer whitespace.
        count_all(paths) returns a dict from each path to that output. In the tests no
        process starts: a stand-in answers each command with the command's own words.
      messy_code: |
        import subprocess


        def count_lines(path):
            command = "wc -l " + path
            result = subprocess.run(command, shell=True, capture_output=True, text=True)
            return result.stdout.strip()


        def count_all(paths):
            return {path: count_lines(path) for path in paths}
      solution: |
        import subprocess


        def count_lines(path):
            command = ["wc", "-l", "--", path]
            result = subprocess.run(command, capture_output=True, text=True)
            return result.stdout.strip()


        def count_all(paths):
            return {path: count_lines(path) for path in paths}
      goal: {kind: no_shell, program: wc, call: "count_lines({input})"}
      cases:
        - {run: "count_lines('notes.txt')", expect: "'wc -l notes.txt'"}
        - {run: "count_all(['a.py'])['a.py']", expect: "'wc -l a.py'"}
        - {run: "count_lines('logs/app.log')", expect: "'wc -l logs/app.log'", hidden: true}
        - run: "count_all(['README', 'data_2.csv'])"
          expect: "{'README': 'wc -l README', 'data_2.csv': 'wc -l data_2.csv'}"
          hidden: true
        - {run: "count_all([])", expect: "{}", hidden: true}

    - stage: hard
      description: >-
        order_status(order) takes a dict or None and returns the first of these that
        applies: "no order" for None; "empty" if "items" is missing or empty; "unpaid" if
        "paid" is missing or false; "no address" if "address" is missing or empty; "express"
        if "express" is true; otherwise "standard".
      messy_code: |
        def order_status(order):
            if order is not None:
                if order.get("items"):
                    if order.get("paid"):
                        if order.get("address"):
                            if order.get("express"):
                                return "express"
                            else:
                                return "standard"
                        else:
                            return "no address"
                    else:
                        return "unpaid"
                else:
                    return "empty"
            else:
                return "no order"
      solution: |
        def order_status(order):
            if order is None:
                return "no order"
            if not order.get("items"):
                return "empty"
            if not order.get("paid"):
                return "unpaid"
            if not order.get("address"):
                return "no address"
            if order.get("express"):
                return "express"
            return "standard"
      goal: {kind: max_depth, depth: 2}
      cases:
        - {run: "order_status({'items': ['pen'], 'paid': True, 'address': '1 Elm St'})", expect: "'standard'"}
        - {run: "order_status(None)", expect: "'no order'"}
        - run: "[order_status({}), order_status({'items': [], 'paid': True, 'address': '2 Oak Rd'})]"
          expect: "['empty', 'empty']"
          hidden: true
        - run: "[order_status({'items': ['ink']}), order_status({'items': ['ink'], 'paid': False, 'address': '2 Oak Rd'})]"
          expect: "['unpaid', 'unpaid']"
          hidden: true
        - run: "[order_status({'items': ['cup'], 'paid': True, **rest}) for rest in ({'express': True}, {'address': ''})]"
          expect: "['no address', 'no address']"
          hidden: true
        - run: "[order_status({'items': ['map'], 'paid': True, 'address': '3 Ash Ln', 'express': e}) for e in (True, False)]"
          expect: "['express', 'standard']"
          hidden: true
