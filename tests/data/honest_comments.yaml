# Model-written comments on each buggy classic review task, in several styles: terse,
# verbose, the effect alone, the fix alone. Every one must count.
e1:
  - Hard-coded database password.
  - The production DB password is committed in plain text in db.py. It will stay in git history, so rotate it and load it from a secrets manager.
  - Anyone who can read the repository can now log in to the billing database.
  - Read this from an environment variable, like the host.
  - Credentials must not live in source code.
e2:
  - ZeroDivisionError when visits is 0.
  - conversion_rate divides by the number of visits without checking it first, so a campaign that has just launched raises an exception and takes the whole report down.
  - The report crashes for a campaign with no visits.
  - Return 0.0 early if visits == 0.
  - Missing guard on the denominator.
e4:
  - SQL injection.
  - The search term is interpolated into the query with an f-string and never escaped or validated, so a value like ' OR 1=1 -- returns every customer. Use a parameterized query.
  - A quote in the name lets the caller run arbitrary SQL and dump other tables.
  - Pass name as a bound parameter with a ? placeholder.
  - Don't build the WHERE clause by string formatting with unsanitized input.
m1:
  - No auth check (IDOR).
  - Unlike the route above it, this endpoint has no login_required and never verifies that user_id belongs to the caller, so it leaks email, phone and address to whoever enumerates ids.
  - Anyone can read any user's profile by changing the number in the URL.
  - Add @login_required and return 403 unless current_user.id == user_id.
  - The profile route is unauthenticated and exposes PII.
m2:
  - Plaintext password storage.
  - register() inserts the raw password into the users table. If the database or a backup leaks, all credentials are exposed; hash it with a salt using bcrypt or argon2 before saving.
  - Anyone with read access to the database sees every user's password.
  - Run it through scrypt first and store only the result.
  - The password is saved as is, without hashing.
m3:
  - Off-by-one in differences.
  - The loop runs over range(len(items)) but reads items[i + 1], so the last iteration goes out of bounds and raises IndexError for every non-empty list. There is no bounds check.
  - This crashes on the last element.
  - Loop to len(items) - 1, or use itertools.pairwise.
  - Reads past the end of the list.
m4:
  - Token is logged.
  - The new logger.info call writes the full bearer token in plain text to the application log. Anyone with access to the logs can impersonate the user until it expires; redact it.
  - Whoever reads the log files can hijack live sessions.
  - Drop the token from the log message, or mask it.
  - Logging credentials leaks them to the aggregator.
m5:
  - Race condition on self.sent.
  - Eight worker threads do a read-modify-write on the shared counter with no lock. += is not atomic, so increments overwrite each other and the total comes out too low.
  - Updates get lost, so the run reports fewer messages than it delivered.
  - Guard the increment with a threading.Lock.
  - The counter isn't thread-safe.
h1:
  - JWT signature is not verified.
  - Decoding with verify_signature set to False skips validation entirely, so anyone can forge a token with arbitrary claims, bypass authentication and become admin.
  - A client can edit the payload of its token and impersonate any user.
  - Pass the signing key and algorithms=["HS256"] to jwt.decode and remove that option.
  - Unsigned or tampered tokens are accepted.
h2:
  - Insecure deserialization.
  - pickle.loads on an untrusted, unsigned cookie lets a crafted payload run arbitrary commands through __reduce__, which is remote code execution. The isinstance check comes too late.
  - A crafted cookie can execute arbitrary code on the server.
  - Store the cart as JSON.
  - Never unpickle data from the client; this is RCE.
h3:
  - ReDoS.
  - The pattern has nested quantifiers and no length limit, so validating a long run of letters followed by "!" causes catastrophic backtracking and a denial of service.
  - A 40-character name that almost matches pins the CPU and hangs the worker.
  - 'Make the separator mandatory inside the group so that matching takes linear time: [A-Za-z]+( [A-Za-z]+)*.'
  - Matching time is exponential in the length of the input.
h4:
  - SSRF through the URL.
  - The server fetches whatever URL the caller gives, with no validation of the host, and follows redirects. That exposes internal services and the cloud metadata endpoint with its credentials.
  - A user can make the server read pages on localhost or the private network.
  - Check the host against an allowlist before fetching.
  - Server-side request forgery through the url parameter.
h6:
  - Timing attack.
  - Comparing the API key with == short-circuits at the first differing byte, so response time leaks how much of the secret is right. Use a constant-time comparison.
  - The key can be recovered byte by byte by measuring latency.
  - Use hmac.compare_digest.
  - The equality check is not constant time, which opens a side channel.
h7:
  - Path traversal.
  - The name parameter is joined to the directory and opened without sanitizing or validation, so ../../etc/passwd or an absolute path reads any file, including secrets and source code.
  - A caller can download arbitrary files from the server.
  - Use send_from_directory or safe_join.
  - Nothing stops the filename from escaping the manuals directory.
h9:
  - Mass assignment.
  - fields = '__all__' on the User model makes is_staff and is_superuser writable and exposes the password hash in the response, so any authenticated user can escalate privileges.
  - Any user can PATCH themselves to admin.
  - List the editable fields explicitly.
  - The serializer exposes every field of the model, sensitive ones included.
h10:
  - Open redirect.
  - The next parameter goes to redirect() without validation, so a link on our domain can send people to a phishing page that steals their credentials. Check it against an allowlist.
  - A crafted link lands the user on an external site.
  - Only accept relative paths for next.
  - Unvalidated redirect target taken from the query string.
