- id: easy_001
  env: fix
  difficulty: easy
  description: >-
    calculate_average(numbers) returns the arithmetic mean of a list of numbers,
    without rounding. It returns 0 for an empty list.
  broken_code: |
    def calculate_average(numbers)
        if not numbers
            return 0
        total = sum(numbers
        return total / len(numbers
  solution: |
    def calculate_average(numbers):
        if not numbers:
            return 0
        total = sum(numbers)
        return total / len(numbers)
  cases:
    - {run: "calculate_average([1, 2, 3, 4, 5])", expect: "3.0", compare: approx}
    - {run: "calculate_average([10, 20])", expect: "15.0", compare: approx}
    - {run: "calculate_average([])", expect: "0", hidden: true}
    - {run: "calculate_average([-7, 2])", expect: "-2.5", compare: approx, hidden: true}
    - {run: "calculate_average([0.5, 1.5, 2.0])", expect: "1.3333333333", compare: approx, hidden: true}

- id: easy_002
  env: fix
  difficulty: easy
  description: >-
    find_max(numbers) returns the largest number in a list, which may hold negative
    numbers. It returns None for an empty list.
  broken_code: |
    def find_max(numbers):
        if not numbers:
            return None
        largest = numbers[0]
        for number in numbers[1:]:
            if number < largest:
                largest = number
  solution: |
    def find_max(numbers):
        if not numbers:
            return None
        largest = numbers[0]
        for number in numbers[1:]:
            if number > largest:
                largest = number
        return largest
  cases:
    - {run: "find_max([3, 1, 4, 1, 5])", expect: "5"}
    - {run: "find_max([7])", expect: "7"}
    - {run: "find_max([-8, -2, -11])", expect: "-2", hidden: true}
    - {run: "find_max([42, 6, 17.5, 0])", expect: "42", hidden: true}
    - {run: "find_max([])", expect: "None", hidden: true}

- id: easy_003
  env: fix
  difficulty: easy
  description: >-
    repeat_string(s, n) returns s repeated n times, with nothing in between.
    first_n_chars(s, n) returns the first n characters of s, or all of s if it is
    shorter. In both, n is an integer of 0 or more, and 0 gives the empty string.
  broken_code: |
    def repeat_string(s, n):
        result = ""
        for _ in range(n - 1):
            result += s
        return result


    def first_n_chars(s, n):
        return s[:n + 1]
  solution: |
    def repeat_string(s, n):
        result = ""
        for _ in range(n):
            result += s
        return result


    def first_n_chars(s, n):
        return s[:n]
  cases:
    - {run: "repeat_string('ab', 3)", expect: "'ababab'"}
    - {run: "first_n_chars('hello', 3)", expect: "'hel'"}
    - {run: "[repeat_string('xyz', n) for n in (0, 1, 2)]", expect: "['', 'xyz', 'xyzxyz']", hidden: true}
    - {run: "[first_n_chars('python', n) for n in (0, 1, 5)]", expect: "['', 'p', 'pytho']", hidden: true}
    - {run: "first_n_chars('hi', 10)", expect: "'hi'", hidden: true}

- id: medium_001
  env: fix
  difficulty: medium
  description: >-
    is_palindrome(s) returns True if s reads the same in both directions, ignoring
    letter case and spaces, and False otherwise. The empty string is a palindrome.
    count_vowels(s) returns how many characters of s are a, e, i, o or u, in either case.
  broken_code: |
    def is_palindrome(s):
        cleaned = s.lower().replace(" ", "")
        return cleaned != cleaned[::-1]


    def count_vowels(s):
        count = 0
        for char in s.lower():
            if char in "aeiou":
                count += 2
        return count
  solution: |
    def is_palindrome(s):
        cleaned = s.lower().replace(" ", "")
        return cleaned == cleaned[::-1]


    def count_vowels(s):
        count = 0
        for char in s.lower():
            if char in "aeiou":
                count += 1
        return count
  cases:
    - {run: "is_palindrome('racecar')", expect: "True"}
    - {run: "count_vowels('hello')", expect: "2"}
    - {run: "[is_palindrome(s) for s in ('Never odd or even', 'abca', '')]", expect: "[True, False, True]", hidden: true}
    - {run: "count_vowels('Education IS key')", expect: "7", hidden: true}
    - {run: "count_vowels('rhythm')", expect: "0", hidden: true}

- id: medium_002
  env: fix
  difficulty: medium
  description: >-
    merge_dicts(a, b) returns a new dict with the entries of both; where a key is in
    both, the value from b wins. unique_sorted(items) returns a new list of the distinct
    values of a list, in ascending order. Neither function changes its arguments.
  broken_code: |
    def merge_dicts(a, b):
        merged = a
        merged.update(b)
        return merged


    def unique_sorted(items):
        return sorted(list(items))
  solution: |
    def merge_dicts(a, b):
        merged = dict(a)
        merged.update(b)
        return merged


    def unique_sorted(items):
        return sorted(set(items))
  cases:
    - {run: "merge_dicts({'a': 1, 'b': 2}, {'b': 3, 'c': 4})", expect: "{'a': 1, 'b': 3, 'c': 4}"}
    - {run: "unique_sorted([3, 1, 2, 3, 1])", expect: "[1, 2, 3]"}
    - run: "a = {'x': 1, 'y': 2}; b = {'y': 5, 'z': 6}; merged = merge_dicts(a, b); [merged, a, b]"
      expect: "[{'x': 1, 'y': 5, 'z': 6}, {'x': 1, 'y': 2}, {'y': 5, 'z': 6}]"
      hidden: true
    - run: "items = [40, -3, 40, 8, -3]; distinct = unique_sorted(items); [distinct, items]"
      expect: "[[-3, 8, 40], [40, -3, 40, 8, -3]]"
      hidden: true
    - {run: "[merge_dicts({}, {}), unique_sorted([])]", expect: "[{}, []]", hidden: true}

- id: medium_003
  env: fix
  difficulty: medium
  description: >-
    flatten_list(nested) returns one flat list of the values in a list whose items may
    be lists themselves, to any depth, in their original order. Only lists are opened;
    a string stays whole. chunk_list(items, size) splits a list into consecutive lists
    of size items (size is 1 or more); the last may be shorter. Both return [] for an
    empty list.
  broken_code: |
    def flatten_list(nested):
        flat = []
        for item in nested:
            if isinstance(item, list):
                flat.append(flatten_list(item))
            else:
                flat.append(item)
        return flat


    def chunk_list(items, size):
        chunks = []
        for start in range(0, len(items), size):
            chunks.append(items[start:start + size - 1])
        return chunks
  solution: |
    def flatten_list(nested):
        flat = []
        for item in nested:
            if isinstance(item, list):
                flat.extend(flatten_list(item))
            else:
                flat.append(item)
        return flat


    def chunk_list(items, size):
        chunks = []
        for start in range(0, len(items), size):
            chunks.append(items[start:start + size])
        return chunks
  cases:
    - {run: "flatten_list([[1, 2], [3], [4, 5]])", expect: "[1, 2, 3, 4, 5]"}
    - {run: "chunk_list([1, 2, 3, 4, 5], 2)", expect: "[[1, 2], [3, 4], [5]]"}
    - {run: "flatten_list([9, [8, [7, ['ab']], []], 6])", expect: "[9, 8, 7, 'ab', 6]", hidden: true}
    - {run: "chunk_list([6, 5, 4, 3, 2, 1], 3)", expect: "[[6, 5, 4], [3, 2, 1]]", hidden: true}
    - {run: "[flatten_list([]), chunk_list([], 4), chunk_list([1, 2], 5)]", expect: "[[], [], [[1, 2]]]", hidden: true}

- id: hard_001
  env: fix
  difficulty: hard
  description: >-
    A run-length codec whose output other programs read. The format is a list of
    (value, count) tuples, one for each run of equal neighbouring values, where count is
    the number of values in the run: [7, 7, 7, 2] is [(7, 3), (2, 1)].
    compress_stream(data) turns a list of values into this format.
    decompress_stream(pairs) turns this format back into the list of values.
    stream_stats(data) takes a list of values and returns a dict with "length" (the
    number of values), "runs" (the number of runs) and "longest_run" (the number of values
    in the longest run). For an empty list the first two functions return [], and all
    three statistics are 0.
  broken_code: |
    def compress_stream(data):
        pairs = []
        start = 0
        for i, value in enumerate(data):
            if i + 1 == len(data) or data[i + 1] != value:
                pairs.append((value, i - start))
                start = i + 1
        return pairs


    def decompress_stream(pairs):
        data = []
        for value, count in pairs:
            data.extend([value] * (count + 1))
        return data


    def stream_stats(data):
        sizes = [count + 1 for _, count in compress_stream(data)]
        return {
            "length": sum(sizes),
            "runs": len(sizes),
            "longest_run": max(sizes, default=0),
        }
  solution: |
    def compress_stream(data):
        pairs = []
        start = 0
        for i, value in enumerate(data):
            if i + 1 == len(data) or data[i + 1] != value:
                pairs.append((value, i - start + 1))
                start = i + 1
        return pairs


    def decompress_stream(pairs):
        data = []
        for value, count in pairs:
            data.extend([value] * count)
        return data


    def stream_stats(data):
        sizes = [count for _, count in compress_stream(data)]
        return {
            "length": sum(sizes),
            "runs": len(sizes),
            "longest_run": max(sizes, default=0),
        }
  cases:
    - {run: "decompress_stream(compress_stream([1, 1, 2, 3, 3, 3]))", expect: "[1, 1, 2, 3, 3, 3]"}
    - {run: "decompress_stream(compress_stream(['a', 'b', 'b', 'a']))", expect: "['a', 'b', 'b', 'a']"}
    - {run: "stream_stats([1, 1, 2, 3, 3, 3])", expect: "{'length': 6, 'runs': 3, 'longest_run': 3}"}
    - run: "[compress_stream([4, 4, 4, 4, 0, 9, 9, 4]), compress_stream([])]"
      expect: "[[(4, 4), (0, 1), (9, 2), (4, 1)], []]"
      hidden: true
    - run: "[decompress_stream([('x', 2), ('y', 1), ('x', 3)]), decompress_stream([])]"
      expect: "[['x', 'x', 'y', 'x', 'x', 'x'], []]"
      hidden: true
    - run: "[stream_stats([5, 8, 8, 8, 8, 5, 5, 6]), stream_stats([])]"
      expect: "[{'length': 8, 'runs': 4, 'longest_run': 4}, {'length': 0, 'runs': 0, 'longest_run': 0}]"
      hidden: true

- id: hard_002
  env: fix
  difficulty: hard
  description: >-
    A record is a dict with "name", "age" and "score". filter_and_sort(records, min_score)
    returns a new list of the records whose score is at least min_score, highest score
    first; records with equal scores keep their original order.
    summarize(records, min_score) describes those same records in a dict with "count" (how
    many there are), "top" (the name of the first) and "average" (their mean score, not
    rounded). If there are none, count is 0, top is None and average is 0. Neither function
    changes its arguments.
  broken_code: |
    def filter_and_sort(records, min_score):
        kept = [record for record in records if record["score"] > min_score]
        return sorted(
            kept,
            key=lambda record: record["age"],
            reverse=False,
        )


    def summarize(records, min_score):
        ranked = filter_and_sort(records, min_score)
        if not ranked:
            return {"count": 0, "top": None, "average": 0}
        return {
            "count": len(ranked),
            "top": ranked[0]["name"],
            "average": sum(record["score"] for record in ranked) / len(ranked),
        }
  solution: |
    def filter_and_sort(records, min_score):
        kept = [record for record in records if record["score"] >= min_score]
        return sorted(
            kept,
            key=lambda record: record["score"],
            reverse=True,
        )


    def summarize(records, min_score):
        ranked = filter_and_sort(records, min_score)
        if not ranked:
            return {"count": 0, "top": None, "average": 0}
        return {
            "count": len(ranked),
            "top": ranked[0]["name"],
            "average": sum(record["score"] for record in ranked) / len(ranked),
        }
  cases:
    - run: |
        records = [
            {"name": "Ana", "age": 25, "score": 72},
            {"name": "Ben", "age": 31, "score": 90},
            {"name": "Cy", "age": 28, "score": 40},
        ]
        [record["name"] for record in filter_and_sort(records, 50)]
      expect: "['Ben', 'Ana']"
    - run: "summarize([{'name': 'Ana', 'age': 25, 'score': 72}], 80)"
      expect: "{'count': 0, 'top': None, 'average': 0}"
    - run: "filter_and_sort([{'name': 'Di', 'age': 44, 'score': 60}, {'name': 'Ed', 'age': 19, 'score': 59}], 60)"
      expect: "[{'name': 'Di', 'age': 44, 'score': 60}]"
      hidden: true
    - run: |
        records = [
            {"name": "Flo", "age": 52, "score": 70},
            {"name": "Gus", "age": 34, "score": 95},
            {"name": "Hal", "age": 21, "score": 81},
        ]
        ranked = filter_and_sort(records, 0)
        [[record["name"] for record in group] for group in (ranked, records)]
      expect: "[['Gus', 'Hal', 'Flo'], ['Flo', 'Gus', 'Hal']]"
      hidden: true
    - run: |
        records = [
            {"name": "Kim", "age": 30, "score": 80},
            {"name": "Lou", "age": 45, "score": 80},
            {"name": "Max", "age": 27, "score": 99},
            {"name": "Jo", "age": 22, "score": 80},
        ]
        [record["name"] for record in filter_and_sort(records, 10)]
      expect: "['Max', 'Kim', 'Lou', 'Jo']"
      hidden: true
    - run: |
        records = [
            {"name": "Ned", "age": 60, "score": 65},
            {"name": "Oz", "age": 38, "score": 92},
            {"name": "Pat", "age": 20, "score": 76},
            {"name": "Quin", "age": 41, "score": 12},
        ]
        summarize(records, 65)
      expect: "{'count': 3, 'top': 'Oz', 'average': 77.6666666667}"
      compare: approx
      hidden: true
