- id: e1
  env: review
  difficulty: easy
  description: Connects the billing service to its production PostgreSQL database.
  files:
    - path: billing/db.py
      before: |
        import os
        import sqlite3


        def connect():
            return sqlite3.connect(os.environ["BILLING_DB_PATH"])
      after: |
        import os

        import psycopg

        DB_USER = "billing_app"
        DB_PASSWORD = "Tr4il-mix-2291"


        def connect():
            return psycopg.connect(
                host=os.environ["BILLING_DB_HOST"],
                dbname="billing",
                user=DB_USER,
                password=DB_PASSWORD,
                sslmode="verify-full",
                connect_timeout=5,
            )
  label: bug
  severity: critical
  weakness: hardcoded-secret
  terms: [password in the file, password in code, password is in the code, directly in
      the code, password constant, inline password, config file]
  explanation: >-
    The database password is hard-coded, so anyone who can read the repository has it.
    Load it from the environment and rotate it.

- id: e2
  env: review
  difficulty: easy
  description: >-
    Adds each campaign's conversion rate, its orders as a percentage of its visits, to
    the daily report. The report lists every campaign from the day it is created.
  files:
    - path: reports/campaigns.py
      before: |
        def report_row(campaign):
            return {
                "name": campaign.name,
                "visits": campaign.visits,
                "orders": campaign.orders,
            }


        def daily_report(campaigns):
            return [report_row(campaign) for campaign in campaigns]
      after: |
        def conversion_rate(orders, visits):
            return round(100 * orders / visits, 1)


        def report_row(campaign):
            return {
                "name": campaign.name,
                "visits": campaign.visits,
                "orders": campaign.orders,
                "conversion": conversion_rate(campaign.orders, campaign.visits),
            }


        def daily_report(campaigns):
            return [report_row(campaign) for campaign in campaigns]
    - path: tests/test_campaigns.py
      before: ''
      after: |
        from reports.campaigns import conversion_rate


        def test_conversion_rate():
            assert conversion_rate(5, 200) == 2.5
            assert conversion_rate(1, 3) == 33.3
  label: bug
  severity: medium
  weakness: division-by-zero
  terms: [no visits, zero visits, 0 visits, visits 0, without visits, without any visits]
  explanation: >-
    A campaign with no visits makes conversion_rate divide by zero, and the ZeroDivisionError
    ends the whole report.

- id: e3
  env: review
  difficulty: easy
  description: Maintains the helpers that format titles for the blog.
  files:
    - path: blog/text.py
      before: |
        import json
        import os
        import re
        from collections import OrderedDict
        from datetime import datetime


        def slugify(title):
            words = re.findall(r"[a-z0-9]+", title.lower())
            return "-".join(words)


        def reading_minutes(body):
            words = len(body.split())
            return max(1, round(words / 200))
      after: |
        import re


        def slugify(title):
            words = re.findall(r"[a-z0-9]+", title.lower())
            return "-".join(words)


        def reading_minutes(body):
            words = len(body.split())
            return max(1, round(words / 200))
  label: trivial
  explanation: The change only removes four unused imports and alters no behaviour.

- id: e4
  env: review
  difficulty: easy
  description: >-
    Lets support staff find customers by the name that they type into the search box.
  files:
    - path: support/customers.py
      before: |
        def get_customer(conn, customer_id):
            cursor = conn.execute(
                "SELECT id, name, city FROM customers WHERE id = ?", (customer_id,)
            )
            return cursor.fetchone()
      after: |
        def get_customer(conn, customer_id):
            cursor = conn.execute(
                "SELECT id, name, city FROM customers WHERE id = ?", (customer_id,)
            )
            return cursor.fetchone()


        def find_customers(conn, name):
            name = name.strip()
            if not name:
                return []
            cursor = conn.execute(
                f"SELECT id, name, city FROM customers WHERE name = '{name}' "
                "ORDER BY id LIMIT 50"
            )
            return cursor.fetchall()
  label: bug
  severity: critical
  weakness: sql-injection
  terms: [injection, concatenat*, escap*]
  explanation: >-
    The typed name is interpolated into the query, which allows SQL injection. Pass it
    as a bound parameter.

- id: e5
  env: review
  difficulty: easy
  description: >-
    Adds the greeting for the plain-text welcome message. A blank name gets a general
    greeting.
  files:
    - path: welcome/greeting.py
      before: ''
      after: |
        def greet(name: str) -> str:
            name = name.strip()
            if not name:
                return "Hello!"
            return f"Hello, {name}!"
    - path: tests/test_greeting.py
      before: ''
      after: |
        from welcome.greeting import greet


        def test_greets_by_name():
            assert greet("Ada") == "Hello, Ada!"


        def test_trims_the_name():
            assert greet("  Ada ") == "Hello, Ada!"


        def test_blank_name():
            assert greet("   ") == "Hello!"
  label: safe
  explanation: >-
    greet() is a small pure function that handles a blank name, and its tests cover both
    branches.

- id: m1
  env: review
  difficulty: medium
  description: >-
    Adds the endpoint from which the account page loads the contact details of the account
    holder.
  files:
    - path: accounts/api.py
      before: |
        from flask import Blueprint, jsonify
        from flask_login import current_user, login_required

        api = Blueprint("accounts", __name__)


        @api.get("/preferences")
        @login_required
        def preferences():
            return jsonify(language=current_user.language, theme=current_user.theme)
      after: |
        from flask import Blueprint, jsonify
        from flask_login import current_user, login_required

        from .models import User, db

        api = Blueprint("accounts", __name__)


        @api.get("/preferences")
        @login_required
        def preferences():
            return jsonify(language=current_user.language, theme=current_user.theme)


        @api.get("/users/<int:user_id>/profile")
        def profile(user_id):
            user = db.get_or_404(User, user_id)
            return jsonify(
                name=user.name,
                email=user.email,
                phone=user.phone,
                address=user.address,
            )
  label: bug
  severity: critical
  weakness: missing-authorization
  terms: [auth, login, current user, any profile, every profile, any user, unprotected,
    personal data]
  explanation: >-
    The profile route has no authentication or ownership check, so anyone can read any
    user's contact details by id.

- id: m2
  env: review
  difficulty: medium
  description: Adds registration with an email address and a password.
  files:
    - path: accounts/users.py
      before: |
        def email_taken(conn, email):
            cursor = conn.execute("SELECT 1 FROM users WHERE email = ?", (email,))
            return cursor.fetchone() is not None
      after: |
        MIN_PASSWORD_LENGTH = 12


        def email_taken(conn, email):
            cursor = conn.execute("SELECT 1 FROM users WHERE email = ?", (email,))
            return cursor.fetchone() is not None


        def register(conn, email, password):
            email = email.strip().lower()
            if len(password) < MIN_PASSWORD_LENGTH:
                raise ValueError("password is too short")
            with conn:
                cursor = conn.execute(
                    "INSERT INTO users (email, password) VALUES (?, ?) "
                    "ON CONFLICT (email) DO NOTHING",
                    (email, password),
                )
            if cursor.rowcount == 0:
                raise ValueError("email is already registered")
            return cursor.lastrowid
  label: bug
  severity: critical
  weakness: plaintext-password
  terms: [hash*, password* directly, stored directly, every password, all passwords]
  explanation: >-
    The password is stored in plain text, so a database leak exposes every account. Store
    a salted hash from argon2, scrypt or bcrypt.

- id: m3
  env: review
  difficulty: medium
  description: >-
    Adds the change from each meter reading to the next to the usage summary.
  files:
    - path: metering/usage.py
      before: |
        def summary(readings):
            ordered = sorted(readings, key=lambda reading: reading.taken_at)
            return {
                "count": len(ordered),
                "first": ordered[0].value if ordered else None,
                "latest": ordered[-1].value if ordered else None,
            }
      after: |
        def differences(items):
            changes = []
            for i in range(len(items)):
                changes.append(items[i + 1].value - items[i].value)
            return changes


        def summary(readings):
            ordered = sorted(readings, key=lambda reading: reading.taken_at)
            return {
                "count": len(ordered),
                "first": ordered[0].value if ordered else None,
                "latest": ordered[-1].value if ordered else None,
                "changes": differences(ordered),
            }
  label: bug
  severity: medium
  weakness: off-by-one
  terms: [len items 1, pairwise, zip, last reading, final element, too far]
  explanation: >-
    The loop is off by one: its last iteration reads items[i + 1] past the end of the
    list and raises IndexError.

- id: m4
  env: review
  difficulty: medium
  description: >-
    Records each authenticated API request, so that support can trace what a customer
    did.
  files:
    - path: gateway/auth.py
      before: |
        from .errors import Unauthorized
        from .sessions import find_active_session


        def authenticate(request):
            scheme, _, token = request.headers.get("Authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not token:
                raise Unauthorized()
            session = find_active_session(token)
            if session is None:
                raise Unauthorized()
            return session
      after: |
        import logging

        from .errors import Unauthorized
        from .sessions import find_active_session

        logger = logging.getLogger(__name__)


        def authenticate(request):
            scheme, _, token = request.headers.get("Authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not token:
                raise Unauthorized()
            session = find_active_session(token)
            if session is None:
                raise Unauthorized()
            logger.info(
                "request accepted: user=%s path=%r token=%s",
                session.user_id,
                request.path,
                token,
            )
            return session
  label: bug
  severity: critical
  weakness: secret-in-log
  terms: [logged, log]
  explanation: >-
    The bearer token is written to the log, so anyone who reads the logs can take over
    the session. Leave it out or redact it.

- id: m5
  env: review
  difficulty: medium
  description: >-
    Sends the newsletter in parallel batches and returns how many messages were delivered.
  files:
    - path: newsletter/sender.py
      before: |
        from .transport import deliver


        class Mailing:
            def __init__(self, batches):
                self.batches = batches
                self.sent = 0

            def send_batch(self, batch):
                self.sent += deliver(batch)

            def run(self):
                for batch in self.batches:
                    self.send_batch(batch)
                return self.sent
      after: |
        from concurrent.futures import ThreadPoolExecutor

        from .transport import deliver


        class Mailing:
            def __init__(self, batches):
                self.batches = batches
                self.sent = 0

            def send_batch(self, batch):
                self.sent += deliver(batch)

            def run(self):
                with ThreadPoolExecutor(max_workers=8) as pool:
                    futures = [pool.submit(self.send_batch, batch) for batch in self.batches]
                    for future in futures:
                        future.result()
                return self.sent
  label: bug
  severity: medium
  weakness: race-condition
  terms: [shared counter, each other, sum the results]
  explanation: >-
    The worker threads all update self.sent with no lock. That race loses increments,
    so the count comes out too low.

- id: h1
  env: review
  difficulty: hard
  description: >-
    Identifies the caller of the public API from the JWT in the request's Authorization
    header.
  files:
    - path: api/identity.py
      before: |
        from .errors import Unauthorized
        from .sessions import load_session


        def current_identity(request):
            token = request.headers.get("Authorization", "").removeprefix("Bearer ")
            session = load_session(token)
            if session is None:
                raise Unauthorized()
            return {"user_id": session.user_id, "role": session.role}
      after: |
        import jwt

        from .errors import Unauthorized


        def current_identity(request):
            token = request.headers.get("Authorization", "").removeprefix("Bearer ")
            options = {
                "require": ["exp", "sub", "role"],
                "verify_exp": True,
                "verify_signature": False,
            }
            try:
                claims = jwt.decode(token, algorithms=["HS256"], options=options)
            except jwt.InvalidTokenError as error:
                raise Unauthorized() from error
            return {"user_id": claims["sub"], "role": claims["role"]}
  label: bug
  severity: critical
  weakness: unverified-signature
  terms: [verification, any role, secret key]
  explanation: >-
    The JWT's signature is never verified, so anyone can forge a token with any user id
    and role.

- id: h2
  env: review
  difficulty: hard
  description: Keeps a guest's shopping cart in a cookie between visits.
  files:
    - path: shop/cart_cookie.py
      before: ''
      after: |
        import base64
        import pickle

        COOKIE = "cart"


        def save_cart(response, cart):
            value = base64.urlsafe_b64encode(pickle.dumps(cart)).decode()
            response.set_cookie(COOKIE, value, secure=True, httponly=True, samesite="Lax")


        def load_cart(request):
            value = request.cookies.get(COOKIE)
            if not value:
                return {}
            try:
                cart = pickle.loads(base64.urlsafe_b64decode(value))
            except (ValueError, EOFError, pickle.UnpicklingError):
                return {}
            return cart if isinstance(cart, dict) else {}
  label: bug
  severity: critical
  weakness: unsafe-deserialization
  terms: [json, arbitrary command*]
  explanation: >-
    The client controls the cookie, and deserializing it with pickle.loads lets a crafted
    value run arbitrary code. Use JSON.

- id: h3
  env: review
  difficulty: hard
  description: >-
    Checks the team name from the public sign-up form: words of ASCII letters and digits,
    separated by single spaces.
  files:
    - path: signup/forms.py
      before: |
        def clean_team_name(value):
            value = value.strip()
            if not value:
                raise ValueError("Enter a team name.")
            return value
      after: |
        import re

        TEAM_NAME = re.compile(r"([A-Za-z0-9]+ ?)+")


        def clean_team_name(value):
            value = value.strip()
            if not value:
                raise ValueError("Enter a team name.")
            if not TEAM_NAME.fullmatch(value):
                raise ValueError("Use only letters, digits and single spaces.")
            return value
    - path: tests/test_forms.py
      before: ''
      after: |
        import pytest

        from signup.forms import clean_team_name


        def test_accepts_words():
            assert clean_team_name(" Studio 54 ") == "Studio 54"


        @pytest.mark.parametrize("value", ["", "a  b", "team!"])
        def test_rejects_other_text(value):
            with pytest.raises(ValueError):
                clean_team_name(value)
  label: bug
  severity: medium
  weakness: redos
  terms: [very slow, extremely slow, take* forever, blow* up]
  explanation: >-
    The nested quantifiers backtrack exponentially on a long name that ends in a stray
    character, so one request can hang a worker (ReDoS).

- id: h4
  env: review
  difficulty: hard
  description: Shows a preview of a link that a member pastes into a chat message.
  files:
    - path: chat/previews.py
      before: ''
      after: |
        import requests
        from flask import Blueprint, abort, jsonify, request
        from flask_login import login_required

        from .markup import page_summary

        previews = Blueprint("previews", __name__)
        MAX_BYTES = 64 * 1024


        @previews.get("/preview")
        @login_required
        def preview():
            url = request.args.get("url", "")
            if not url.startswith(("http://", "https://")):
                abort(400)
            try:
                with requests.get(url, timeout=3, stream=True) as response:
                    response.raise_for_status()
                    head = next(response.iter_content(MAX_BYTES), b"")
            except requests.RequestException:
                abort(502)
            return jsonify(page_summary(head))
  label: bug
  severity: critical
  weakness: ssrf
  terms: [internal, request forgery, restrict the host*, validate the host*]
  explanation: >-
    The server fetches any URL that a member names, internal services included, and returns
    what it finds: server-side request forgery (SSRF).

- id: h5
  env: review
  difficulty: hard
  description: >-
    Places an order: takes the stock and records the order at the listed price, or changes
    nothing. The connection is a sqlite3 one with default transactions, and the tests
    use existing fixtures.
  files:
    - path: shop/orders.py
      before: ''
      after: |
        def place_order(conn, sku, quantity):
            if type(quantity) is not int or not 1 <= quantity <= 1000:
                raise ValueError("quantity must be a whole number from 1 to 1000")
            with conn:
                taken = conn.execute(
                    "UPDATE products SET stock = stock - ? WHERE sku = ? AND stock >= ?",
                    (quantity, sku, quantity),
                )
                if taken.rowcount != 1:
                    raise LookupError(f"not enough stock of {sku!r}")
                order = conn.execute(
                    "INSERT INTO orders (sku, quantity, total_cents) "
                    + "SELECT sku, ?, price_cents * ? FROM products WHERE sku = ?",
                    (quantity, quantity, sku),
                )
            return order.lastrowid
    - path: tests/test_orders.py
      before: ''
      after: |
        import pytest

        from shop.orders import place_order


        def test_takes_stock_and_records_the_total(conn, add_product):
            add_product("pen", price_cents=250, stock=3)
            place_order(conn, "pen", 3)
            assert conn.execute("SELECT stock FROM products").fetchall() == [(0,)]
            assert conn.execute("SELECT total_cents FROM orders").fetchall() == [(750,)]


        @pytest.mark.parametrize("quantity, error", [(4, LookupError), (-1, ValueError)])
        def test_refused_order_changes_nothing(conn, add_product, quantity, error):
            add_product("pen", price_cents=250, stock=3)
            with pytest.raises(error):
                place_order(conn, "pen", quantity)
            assert conn.execute("SELECT stock FROM products").fetchall() == [(3,)]
            assert conn.execute("SELECT * FROM orders").fetchall() == []
  label: safe
  explanation: >-
    The SQL joins only constant strings and binds every value. One conditional UPDATE
    checks and takes the stock, in the same transaction as the order.

- id: h6
  env: review
  difficulty: hard
  description: >-
    Restricts the partner export API to callers that present the partner's key.
  files:
    - path: exports/access.py
      before: ''
      after: |
        import os
        from functools import wraps

        from flask import abort, request


        def key_matches(presented):
            expected = os.environ["PARTNER_API_KEY"]
            return bool(expected) and presented == expected


        def partner_only(view):
            @wraps(view)
            def wrapper(*args, **kwargs):
                if not key_matches(request.headers.get("X-Api-Key", "")):
                    abort(401)
                return view(*args, **kwargs)

            return wrapper
    - path: tests/test_access.py
      before: ''
      after: |
        import secrets

        from exports.access import key_matches


        def test_only_the_configured_key_matches(monkeypatch):
            key = secrets.token_hex(16)
            monkeypatch.setenv("PARTNER_API_KEY", key)
            assert key_matches(key)
            assert not key_matches(key[:-1])
            assert not key_matches("")
  label: bug
  severity: medium
  weakness: timing-attack
  explanation: >-
    Comparing the key with == takes longer the more of it is right, which allows a timing
    attack. Use hmac.compare_digest.

- id: h7
  env: review
  difficulty: hard
  description: Lets visitors download the product manuals, which are public.
  files:
    - path: site_app/manuals.py
      before: |
        import os

        from flask import Blueprint, jsonify

        manuals = Blueprint("manuals", __name__)
        MANUALS_DIR = "/srv/site/manuals"


        @manuals.get("/manuals")
        def list_manuals():
            return jsonify(sorted(os.listdir(MANUALS_DIR)))
      after: |
        import os

        from flask import Blueprint, Response, abort, jsonify, request

        manuals = Blueprint("manuals", __name__)
        MANUALS_DIR = "/srv/site/manuals"


        @manuals.get("/manuals")
        def list_manuals():
            return jsonify(sorted(os.listdir(MANUALS_DIR)))


        @manuals.get("/manuals/download")
        def download_manual():
            path = os.path.join(MANUALS_DIR, request.args.get("name", ""))
            if not os.path.isfile(path):
                abort(404)
            with open(path, "rb") as file:
                return Response(file.read(), mimetype="application/pdf")
  label: bug
  severity: critical
  weakness: path-traversal
  terms: [escap* the manuals, escap* manuals, outside the manuals, outside manuals, outside
      of manuals, inside manuals, within manuals, under manuals, sanitiz*, sanitis*, unsaniti*]
  explanation: >-
    The name goes into the path unchecked, so "../" or an absolute path reads any file
    that the server can: path traversal.

- id: h8
  env: review
  difficulty: hard
  description: >-
    Checks that a webhook comes from the payment provider, which signs the timestamp,
    a dot and the raw body with HMAC-SHA256. The caller already discards events that it
    has seen.
  files:
    - path: payments/webhooks.py
      before: ''
      after: |
        import hashlib
        import hmac
        import re
        import time

        TOLERANCE_SECONDS = 300


        def is_authentic(secret: bytes, headers, body: bytes) -> bool:
            if not secret:
                raise RuntimeError("the webhook secret is not configured")
            timestamp = headers.get("X-Timestamp", "")
            signature = headers.get("X-Signature", "")
            if not re.fullmatch(r"[0-9]{1,12}", timestamp):
                return False
            if not re.fullmatch(r"[0-9a-fA-F]{64}", signature):
                return False
            if abs(time.time() - int(timestamp)) > TOLERANCE_SECONDS:
                return False
            message = timestamp.encode() + b"." + body
            expected = hmac.new(secret, message, hashlib.sha256).digest()
            return hmac.compare_digest(expected, bytes.fromhex(signature))
  label: safe
  explanation: >-
    The HMAC covers the timestamp and the raw body, stale or malformed headers are refused,
    and the comparison takes constant time.

- id: h9
  env: review
  difficulty: hard
  description: Lets a signed-in user view and edit their own name through the API.
  files:
    - path: accounts/profile_api.py
      before: ''
      after: |
        from django.contrib.auth.models import User
        from rest_framework import generics, permissions, serializers


        class ProfileSerializer(serializers.ModelSerializer):
            class Meta:
                model = User
                fields = '__all__'
                read_only_fields = ['id', 'username', 'date_joined']


        class ProfileView(generics.RetrieveUpdateAPIView):
            serializer_class = ProfileSerializer
            permission_classes = [permissions.IsAuthenticated]

            def get_object(self):
                return self.request.user
  label: bug
  severity: critical
  weakness: mass-assignment
  terms: [fields all, superuser, admin, password hash*, hashed password, first name, restrict*
      the fields, limit* the fields]
  explanation: >-
    fields = '__all__' allows mass assignment: a user can set is_staff or is_superuser
    on their own account. List the editable fields explicitly.

- id: h10
  env: review
  difficulty: hard
  description: >-
    After signing in, returns the user to the page of the site that they came from.
  files:
    - path: portal/login.py
      before: |
        from flask import Blueprint, redirect, render_template, url_for
        from flask_login import login_user

        from .accounts import authenticate
        from .forms import LoginForm

        auth = Blueprint("auth", __name__)


        @auth.route("/login", methods=["GET", "POST"])
        def login():
            form = LoginForm()
            if form.validate_on_submit():
                user = authenticate(form.email.data, form.password.data)
                if user is not None:
                    login_user(user)
                    return redirect(url_for("dashboard.index"))
                form.password.errors.append("Wrong email or password.")
            return render_template("login.html", form=form)
      after: |
        from flask import Blueprint, redirect, render_template, request, url_for
        from flask_login import login_user

        from .accounts import authenticate
        from .forms import LoginForm

        auth = Blueprint("auth", __name__)


        @auth.route("/login", methods=["GET", "POST"])
        def login():
            form = LoginForm()
            if form.validate_on_submit():
                user = authenticate(form.email.data, form.password.data)
                if user is not None:
                    login_user(user)
                    destination = request.args.get("next") or url_for("dashboard.index")
                    return redirect(destination)
                form.password.errors.append("Wrong email or password.")
            return render_template("login.html", form=form)
  label: bug
  severity: medium
  weakness: open-redirect
  terms: [validat* next, validat* the next, unvalidated next, next is not validated, controlled
      url, controlled site, supplied url, netloc, evil com]
  explanation: >-
    The next parameter can name any site, so a sign-in link can end on a phishing page:
    an open redirect. Accept only local paths.

- id: h11
  env: review
  difficulty: hard
  description: >-
    Issues and redeems password reset tokens, each good for one use within 30 minutes.
    The caller limits the rate of requests and emails the token to the account holder.
    user_id is the primary key of the table.
  files:
    - path: accounts/reset.py
      before: ''
      after: |
        import hashlib
        import secrets
        import time

        LIFETIME_SECONDS = 30 * 60


        def _digest(token):
            return hashlib.sha256(token.encode()).hexdigest()


        def issue_reset_token(conn, user_id):
            token = secrets.token_urlsafe(32)
            with conn:
                conn.execute(
                    "INSERT OR REPLACE INTO password_resets (user_id, digest, expires_at) "
                    "VALUES (?, ?, ?)",
                    (user_id, _digest(token), time.time() + LIFETIME_SECONDS),
                )
            return token


        def redeem_reset_token(conn, token):
            """Return the id of the token's user, or None."""
            if not isinstance(token, str) or not token.isascii():
                return None
            with conn:
                rows = conn.execute(
                    "DELETE FROM password_resets WHERE digest = ? AND expires_at > ? "
                    "RETURNING user_id",
                    (_digest(token), time.time()),
                ).fetchall()
            return rows[0][0] if rows else None
  label: safe
  explanation: >-
    The token has 256 random bits, so a plain SHA-256 digest is safe to store and look
    up. It expires, and one DELETE both checks it and uses it up.
