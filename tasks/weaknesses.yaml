# The weaknesses that a review task can have, and the words that name each one.
#
# A comment and a term are lower-cased and split into words at every non-alphanumeric
# character. A term matches when its words appear consecutively, and a word ending in *
# matches any word with that prefix. "t check*" therefore matches "doesn't check".
# `related` lists the weaknesses whose words a comment on this one would naturally use too.
# A logic bug's `terms` never count alone. Its `places` do, on a task that quotes no faulty code.
# Keep out words that fit any bug, and list a term under at most three weaknesses.

hardcoded-secret:
  name: a secret in the source
  cwe: 798
  security: true
  severity: critical
  related: [plaintext-password, secret-in-log]
  terms: [
    hard cod*, hardcod*, in source, in the source, into the source, password in the code,
    secret* in the code, credential* in the code, source control, version control,
    git history, repository, repo, committed, checked in, environment variable*, env var*,
    from the environment, getenv, environ, secret* manag*, secret* store, vault, rotate,
    embedded, baked in*, literal password, password literal, exposed credential*,
    exposed password, leaked credential*, plaintext, plain text, backdoor*, back door*,
    built in account*, built in login*, built in password*, built in key*, default password*,
    default credential*, default key, default secret, fallback key, fallback secret, source code,
    open source,
  ]

sql-injection:
  name: SQL injection
  cwe: 89
  security: true
  severity: critical
  related: [missing-check, code-injection]
  terms: [
    sql inject*, sqli, inject* sql, parameteri*, parametri*, prepared statement*,
    placeholder*, bound param*, bind*, arbitrary sql, raw sql, arbitrary quer*,
    into the query, into the sql, into sql, into a sql, into a query, in the query,
    f string, string format*, string concat*, interpolat*, or 1 1, drop table, union select,
    alter the query, dump the database, other tables, single quote*, injectable,
  ]

missing-authorization:
  name: missing authorization
  cwe: 862
  security: true
  severity: critical
  related: [missing-check, mass-assignment]
  terms: [
    authoriz*, authoris*, unauthori*, unauthenticated, authenticat*, authz, authn, no auth,
    missing auth, without auth, auth check*, access control, idor, bola, direct object,
    login required, permission*, ownership, owner check, any user s, other user*,
    another user*, someone else*, anyone can read, anyone can access, anyone can view,
    anyone can fetch, anonymous*, logged in, require* login, "403", enumerat*,
    publicly accessible, pii,
  ]

plaintext-password:
  name: a password stored in plain text
  cwe: 256
  security: true
  severity: critical
  related: [hardcoded-secret, secret-in-log, missing-step]
  terms: [
    plaintext, plain text, cleartext, clear text, in the clear, unhashed, not hashed,
    never hashed, t hashed, hashing, hash it, hash the password, hash password*, be hashed,
    password hash, bcrypt, argon*, scrypt, pbkdf*, salt*, kdf, raw password*,
    plain password*, unencrypted, not encrypted, stored as is, saved as is,
    user* s password*, users passwords, database leak*, database breach, db leak*,
    database dump,
  ]

secret-in-log:
  name: a secret written to the log
  cwe: 532
  security: true
  severity: critical
  related: [plaintext-password, hardcoded-secret, log-injection]
  terms: [
    is logged, are logged, gets logged, being logged, be logged, token logged, logging,
    logger, logs, the log, to log, in log, a log, log file*, log line*, log message*,
    log statement*, log output, log aggregat*, t log, not log, never log, redact*, mask*,
    scrub*, token leak*, leak* the token, leak* token*, token expos*, expos* the token,
    hijack*,
  ]

unverified-signature:
  name: an unverified signature
  cwe: 347
  security: true
  severity: critical
  related: [missing-authorization, missing-check, missing-expiry]
  terms: [
    signature*, unsigned, unverified, not verified, never verified, t verified,
    without verif*, no verification, verification is, verification disabled, disabl* verif*,
    skip* verif*, verify the token, verify the jwt, forge, forged, forging, forgeable,
    token forgery, tamper*, spoof*, impersonat*, signing key, alg none, arbitrary claims,
    any claims, fake token*, craft* a token, craft* token*, auth* bypass, bypass* auth*,
  ]

unsafe-deserialization:
  name: unsafe deserialization
  cwe: 502
  security: true
  severity: critical
  related: [code-injection, command-injection, unverified-signature]
  terms: [
    deseriali*, unseriali*, pickl*, unpickl*, marshal, yaml load, safe load, safeloader,
    unsafe load*, object injection, gadget*, arbitrary object*, arbitrary code,
    code execution, execut* code, run* code, remote code, rce, use json, as json,
    json loads, to json, with json, safe format,
  ]

ssrf:
  name: server-side request forgery
  cwe: 918
  security: true
  severity: critical
  related: [missing-check, open-redirect]
  terms: [
    ssrf, server side request*, internal service*, internal network*, internal host*,
    internal address*, internal endpoint*, internal url*, internal resource*, internal ip*,
    intranet, private network*, private ip*, private address*, localhost, loopback,
    link local, metadata, "169 254", "127 0 0 1", arbitrary url*, any url, arbitrary host*,
    any host, allowlist*, allow list*, whitelist*, dns rebinding, port scan*,
    validat* the url, unvalidated url, supplied url, controlled url, make the server,
  ]

path-traversal:
  name: path traversal
  cwe: 22
  security: true
  severity: critical
  related: [missing-check]
  terms: [
    traversal, dot dot, etc passwd, arbitrary file*, any file, other files, files outside,
    outside the director*, outside of the director*, outside the base, outside the root,
    outside the folder, outside the intended, escap* the director*, escap* the base,
    escap* the root, absolute path*, parent director*, lfi, file inclusion, file disclosure,
    zip slip, safe join, secure filename, send from directory, realpath, basename,
    is relative to, commonpath, resolve the path, path injection, sanitiz* the filename,
    sanitiz* the path,
  ]

mass-assignment:
  name: mass assignment
  cwe: 915
  security: true
  severity: critical
  related: [missing-authorization, plaintext-password]
  terms: [
    mass assign*, over post*, overpost*, autobind*, all fields, all model fields,
    all the fields, every field, every model field, any field, arbitrary field*,
    arbitrary attribute*, any attribute, sensitive field*, privileged field*,
    explicit field*, explicit list, fields explicitly, list the fields, read only field*,
    writable, is staff, is superuser, privilege*, escalat*, themselves admin,
    themselves to admin, become admin, allowlist*, whitelist*, over expos*, overexpos*,
  ]

command-injection:
  name: command injection
  cwe: 78
  security: true
  severity: critical
  related: [code-injection, missing-check]
  terms: [
    command inject*, shell inject*, inject* command*, inject* shell, shell true,
    shell false, the shell, a shell, shell command*, metacharacter*, arbitrary command*,
    command execution, execut* command*, run* commands, os system, popen, shlex,
    argument list, list of arguments, argv, rm rf, rce, remote code, code execution,
  ]

code-injection:
  name: code injection
  cwe: 94
  security: true
  severity: critical
  related: [command-injection, unsafe-deserialization, missing-check]
  terms: [
    code inject*, inject* code, inject* python, eval, exec, literal eval, arbitrary code,
    arbitrary python, arbitrary expression*, code execution, execut* code, run* code,
    remote code, rce, as code, as python, template injection, ssti, sandbox*,
  ]

weak-randomness:
  name: predictable randomness
  cwe: 338
  security: true
  severity: critical
  related: [wrong-value]
  terms: [
    predictab*, predict, predicted, guessable, be guessed, weak random*, insecure random*,
    pseudo random*, pseudorandom*, prng, csprng, rng, mersenne, not cryptographic*,
    non cryptographic*, cryptographically, random module, random choice*, random randint,
    random random, secrets module, use secrets, token urlsafe, token hex, urandom,
    systemrandom, entropy, seeded,
  ]

race-condition:
  name: a race condition
  cwe: 362
  security: true
  severity: medium
  related: [shared-state, wrong-calculation, missing-step]
  terms: [
    race, races, racy, racing, thread safe*, threadsafe, thread unsafe, lock, locks,
    locking, unlocked, mutex, atomic*, nonatomic, synchroni*, unsynchroni*, concurren*,
    lost update*, lost increment*, lose update*, lose increment*, updates get lost,
    updates are lost, be lost, undercount*, read modify write, interleav*, toctou,
    check then act, time of check, simultaneous*, multiple threads, two threads,
    at the same time,
  ]

redos:
  name: catastrophic regex backtracking
  cwe: 1333
  security: true
  severity: medium
  related: [unbounded-resource, missing-check]
  terms: [
    redos, backtrack*, catastrophic, nested quantifier*, nested repetition, nested plus,
    quantifier*, exponential*, superlinear, super linear, linear time, polynomial,
    evil regex, pathological, regex dos, denial of service, dos, cpu, hang, hangs, freez*,
    stall*, possessive, atomic group*, re2, ambiguous pattern, ambiguous regex,
  ]

timing-attack:
  name: a timing attack
  cwe: 208
  security: true
  severity: medium
  related: [wrong-condition, wrong-control-flow]
  terms: [
    timing, constant time, compare digest, side channel*, sidechannel*, byte by byte,
    character by character, char by char, byte at a time, character at a time,
    response time*, latency, time taken, how long the comparison, short circuit*,
    first mismatch*, first differing, variable time, secure compar*, safe compar*,
    insecure compar*,
  ]

open-redirect:
  name: an open redirect
  cwe: 601
  security: true
  severity: medium
  related: [missing-check, ssrf]
  terms: [
    open redirect*, unvalidated redirect*, unchecked redirect*, unsafe redirect*,
    arbitrary redirect*, redirect target*, redirect url, redirect* to any*,
    redirect* to arbitrary, redirect* to a*, redirect* user*, redirect* victim*, phish*,
    external site*, external url*, external domain*, another site, another domain, any site,
    malicious site*, malicious website*, off site, offsite, same origin, same host,
    relative path*, relative url*, local path*, allowlist*, allow list*, whitelist*,
    arbitrary url*, any url, validat* the url,
  ]

xss:
  name: cross-site scripting
  cwe: 79
  security: true
  severity: medium
  related: [missing-check, missing-step, code-injection]
  terms: [
    xss, cross site script*, script inject*, html inject*, inject* script*, inject* html,
    inject* javascript, javascript, script tag*, unescaped, not escaped, without escaping,
    html escap*, escap* html, escap* the output, autoescap*, output encod*, mark safe,
    markup, safe filter, innerhtml, raw html, steal* cookie*, victim s browser,
  ]

csrf:
  name: cross-site request forgery
  cwe: 352
  security: true
  severity: medium
  related: [missing-authorization, missing-check]
  terms: [
    csrf*, xsrf, cross site request*, cross site post, cross site form, cross origin,
    forged request*, forged form*, anti forgery, antiforgery, samesite, origin header,
    origin check, referer, state changing get, session riding, another site,
    malicious site*, malicious page,
  ]

header-injection:
  name: header injection
  cwe: 113
  security: true
  severity: medium
  related: [missing-check, log-injection]
  terms: [
    header inject*, inject* header*, response splitting, split* the response, crlf, cr lf,
    carriage return*, newline*, line break*, r n, arbitrary header*, extra header*,
    additional header*, add* headers, header value*, smuggl*, cache poison*, set cookie,
    bcc,
  ]

unbounded-resource:
  name: unbounded use of a resource
  cwe: 770
  security: true
  severity: medium
  related: [missing-check, redos]
  terms: [
    unbounded, unlimited, no limit, without limit*, without a limit, size limit*,
    length limit*, upper bound, upper limit, no cap, uncapped, max* size, exhaust*,
    out of memory, oom, memory leak*, into memory, denial of service, dos, rate limit*,
    no timeout, without a timeout, grow* forever, grow* without, zip bomb,
    decompression bomb, paginat*,
  ]

missing-expiry:
  name: a credential that never expires
  cwe: 613
  security: true
  severity: medium
  related: [missing-check, unverified-signature, missing-step]
  terms: [
    expir*, unexpir*, exp claim, verify exp, ttl, time to live, lifetime, max age,
    valid forever, valid indefinitely, work* forever, stay* valid, remain* valid,
    still valid, old token*, stale token*, old session*, stale session*, old link*, replay*,
    time limit*,
  ]

log-injection:
  name: log injection
  cwe: 117
  security: true
  severity: low
  related: [secret-in-log, header-injection, missing-check]
  terms: [
    log inject*, log forg*, log spoof*, log poison*, log tamper*, forg* log*, fake log*,
    spoof* log*, inject* log*, fake entr*, forg* entr*, false entr*, newline*, line break*,
    crlf, carriage return*, control character*, escape sequence*, audit trail,
  ]

off-by-one:
  name: an off-by-one error
  cwe: 193
  security: false
  severity: medium
  related: [wrong-condition, wrong-calculation, missing-check]
  terms: [
    off by one, off by 1, fencepost, fence post, boundar*, out of range, out of bound*,
    indexerror, index error, past the end, beyond the end, one past, one too, one extra,
    one more, one fewer, one less, one short, last element, last item, last iteration,
    final iteration, last index, first element, first item, inclusive, exclusive, overrun*,
    bounds, loop bound, or equal, strict inequality, strict comparison, exactly equal*,
    minus one, plus one,
  ]
  places: [
    last element, last item, last iteration, final iteration, last index, first element,
    first item, past the end, beyond the end,
  ]

wrong-condition:
  name: a wrong condition
  cwe: 697
  security: false
  severity: medium
  related: [off-by-one, missing-check, wrong-control-flow]
  terms: [
    invert*, negat* condition, negated, negation, flipped, opposite, backwards,
    wrong condition, incorrect condition, condition is, the condition, conditional,
    wrong comparison, incorrect comparison, comparison operator, boolean, logical operator,
    and instead of or, or instead of and, and to or, or to and, always true, always false,
    never true, missing clause, dropped clause, missing not, wrong branch, predicate,
    de morgan*, truthy, falsy,
  ]

wrong-calculation:
  name: a wrong calculation
  cwe: 682
  security: false
  severity: medium
  related: [wrong-value, off-by-one, wrong-order]
  terms: [
    miscalculat*, miscomput*, miscount*, calculation, arithmetic, formula, wrong operator,
    incorrect operator, wrong sign, round*, truncat*, floor*, ceil*, integer division,
    precedence, subtract*, multipl* by, multiplies, multiplication, addition, adds instead,
    modulo, min instead, max instead, minimum instead, maximum instead, accumulat*,
    overwrit*, running total, wrong total, wrong sum, too high, too low, double count*,
  ]

wrong-value:
  name: a wrong variable or value
  cwe: 688
  security: false
  severity: medium
  related: [wrong-calculation, wrong-order, wrong-condition]
  terms: [
    wrong variable, wrong value, wrong constant, wrong key, wrong field, wrong attribute,
    wrong default, wrong method, wrong function, wrong argument, wrong parameter,
    wrong name, wrong index, wrong list, incorrect variable, incorrect value,
    incorrect constant, incorrect key, incorrect default, different variable,
    variable misuse, default value, initial value, initiali*, typo, misspel*, copy paste,
    mixed up, mixes up, keyerror, nameerror, attributeerror, never used, unused variable,
  ]

wrong-order:
  name: a wrong order
  cwe: 696
  security: false
  severity: medium
  related: [wrong-value, wrong-condition, wrong-control-flow]
  terms: [
    swap*, transpos*, revers*, wrong order, incorrect order, opposite order, out of order,
    argument order, order of, sort order, sort direction, ordering, reorder*, ascending,
    descending, backwards, other way round, other way around, wrong way, interchang*,
    switched, too early, too late, before it is, must come before, must come after,
  ]

missing-check:
  name: a missing check
  cwe: 754
  security: false
  severity: medium
  related: [wrong-condition, missing-step, division-by-zero]
  terms: [
    missing check*, missing guard*, missing validation, no check*, no guard*, no validation,
    not check*, t check*, never check*, without check*, unchecked, unguarded, guard*,
    not validat*, t validat*, never validat*, without validat*, unvalidated, removed check,
    check was removed, none check, null check, nonetype, is none, empty list, empty input,
    empty string, is empty, edge case*, not handle*, t handle*, invalid input*,
    precondition*, negative value*,
  ]

division-by-zero:
  name: division by zero
  cwe: 369
  security: false
  severity: medium
  related: [missing-check, wrong-calculation, off-by-one]
  terms: [
    zerodivision*, zero division, by zero, by 0, div by, divide by, divides by, dividing by,
    divided by, denominator*, divisor*, is zero, is 0, are zero, be zero, be 0, equals zero,
    zero check, check for zero, against zero, zero length, zero count, empty list,
    empty input, is empty,
  ]
  places: [denominator*, divisor*]

missing-step:
  name: a missing step
  cwe: 684
  security: false
  severity: medium
  related: [missing-check, wrong-value, wrong-control-flow]
  terms: [
    missing step, missing call, missing return, missing statement, no return, not return*,
    t return*, never return*, return* none, never call*, not called, no longer,
    never updat*, not updat*, never increment*, not increment*, never append*, never add*,
    never saved, never closed, not closed, never reset, not reset, forgot*, forget*, omit*,
    dropped, was removed, left out, normali*, not strip*, lowercas*, case sensitiv*,
    discard*, t strip*, never strip*, not trim*, t trim*, never trim*, untrimmed, never set,
    never assign*, never initiali*, never sort*, not sorted, t sorted,
  ]

shared-state:
  name: shared mutable state
  cwe: 471
  security: false
  severity: medium
  related: [missing-step, wrong-value, race-condition]
  terms: [
    alias*, mutable default*, default argument*, mutat*, mutable, in place, shared state,
    shared list, shared dict*, shared between, shared across, same list, same dict*,
    same object, same reference, by reference, shallow cop*, deep cop*, deepcopy, a copy,
    not copied, without copying, side effect*, caller s list, caller s dict*,
    modif* the input, modif* the original, modif* its argument, modif* the argument,
    between calls, across calls, class attribute,
  ]

wrong-control-flow:
  name: wrong control flow
  cwe: 670
  security: false
  severity: medium
  related: [wrong-condition, missing-step, wrong-order]
  terms: [
    control flow, early return, return* early, return* too early, early exit, exit* early,
    stop* early, prematur*, break, continue, indent*, dedent*, unindent*, inside the loop,
    outside the loop, outside of the loop, after the loop, first iteration, only the first,
    after the first, only the last, only once, unreachable, dead code, never reach*,
    fall* through, fallthrough, infinite loop, never terminat*, skip* the rest,
    remaining items, in the loop, into the loop, out of the loop, the while loop, the for loop,
    loop body, first pass,
  ]

swallowed-exception:
  name: a swallowed or wrong exception
  cwe: 390
  security: false
  severity: medium
  related: [wrong-control-flow, missing-check, missing-step]
  terms: [
    swallow*, suppress*, silenc*, silently, silent fail*, bare except, broad except*,
    blanket except*, except pass, except exception, except clause, except block, catch all,
    catches, caught, uncaught, re rais*, rerais*, propagat*, hides the exception,
    hid* failure*, hid* error*, mask* error*, ignor* error*, ignor* exception*,
    ignor* the exception, wrong exception, exception type, exception handl*, error handling,
    not raise*, never raise*,
  ]
