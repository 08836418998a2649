"""Patterns for what stays one word in any language that has spaces."""

ALNUM = r"[^\W_]"
_MARK = r"(?:[^\w\s]|_)"
_BRACKETED = r"\([^\s()]{0,200}\)|\[\w{0,40}\](?==)"
ADDRESS = (
    r"(?<![^\W_])(?:[a-zA-Z]{2,12}://|www\.|mailto:|(?:[a-z0-9-]{1,40}\.){1,4}[a-z]{2,6}/)"
    rf"(?:[^\s<>\"“”—…()\[\]`|]|{_BRACKETED}){{0,2000}}(?:{ALNUM}|[/=#]|{_BRACKETED})"
    rf"|(?<![^\W_]){ALNUM}(?:[\w.+'%]|-(?!-)){{0,63}}@(?:[\w-]{{1,63}}\.){{1,8}}[a-zA-Z]{{2,24}}"
)
# A ruled line, or Markdown's ** and ##
RUN = rf"{_MARK}{{16,}}|\*{{2,}}|={{2,}}|_{{2,}}|[#]{{2,}}|~{{2,}}|`{{3,}}|-{{2,}}|—+|\.{{3,}}"
