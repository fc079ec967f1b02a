local hooked = require "spec.support.hooked"
local hooks = require("lm").hooks
local landed = require "spec.support.landed"
local lines = require "spec.support.lines"

--- Each case is a cell and what it becomes; a lone cell stays as it is.
local function turns(hook, cases)
  local given, wanted = { false }, { false }
  for i, case in ipairs(cases) do
    given[i + 1], wanted[i + 1] = case[1], case[#case]
  end
  assert.same(wanted, (hooked(hook, given)))
end

describe("a text hook", function()
  it("takes several columns, and writes others with into", function()
    local hook = hooks.upper { column = { "A", "b" }, into = { "b", "c" } }
    local result = landed({ hooks = hook }, lines({ "a", "b" }, { { "x", "y" } }))
    assert.same({ "a:text", "b:text", "c:text" }, result.columns)
    assert.same({ { "x", "X", "Y" } }, result.rows)
  end)

  it("wants one name in into for each column", function()
    local _, err = pcall(hooks.upper, { column = { "a", "b" }, into = "c" })
    assert.equal("upper.into: has 1 name for 2 columns; give one for each", err.message)
  end)

  it("reads a typed column as it is printed", function()
    local typed = hooks.parse_number { column = "v", whole = true }
    local values, result = hooked({ typed, hooks.pad_zeros { column = "v", length = 5 } }, { "1234" })
    assert.same({ "01234" }, values)
    assert.same({ "v:text" }, result.columns)
  end)

  it("agrees with Lua on ASCII of any length", function()
    math.randomseed(7)
    local cells, upper, lower, collapsed = {}, {}, {}, {}
    for i = 1, 300 do
      cells[i] = ("."):rep(i % 70 + 1):gsub(".", function()
        return math.random(4) == 1 and " " or string.char(math.random(1, 127))
      end)
      upper[i], lower[i] = cells[i]:upper(), cells[i]:lower()
      collapsed[i] = cells[i]:gsub("%s+", " "):match "^ ?(.*%S)" or false
    end
    assert.same(upper, (hooked(hooks.upper "v", cells)))
    assert.same(lower, (hooked(hooks.lower "v", cells)))
    assert.same(collapsed, (hooked(hooks.trim { column = "v", collapse = true }, cells)))
  end)

  it("gives UTF-8 in NFC, whatever it is given", function()
    math.randomseed(3)
    local printed = require("lm.core.value").printed
    local pieces =
      { "a", "J", "0", " ", "'", "@", ".org", "<", ">", "&", "&#769;", "&nbsp;", "Ã", "©", "Ì", "\u{81}" }
    local cells = {}
    for _, code in ipairs { 0x301, 0x30C, 0x345, 0x390, 0x3A3, 0x130, 0x1100, 0x1161, 0x1FB3, 0x200D, 0x1F600 } do
      pieces[#pieces + 1] = utf8.char(code)
    end
    for i = 1, 400 do
      cells[i] = ("."):rep(math.random(24)):gsub(".", function()
        return math.random(8) == 1 and utf8.char(math.random(0x2FFF)) or pieces[math.random(#pieces)]
      end)
    end
    local list = {
      hooks.trim { column = "v", collapse = true },
      hooks.truncate { column = "v", length = 3 },
      hooks.mask { column = "v", keep_first = 1, keep_last = 1, with = "e" },
      hooks.regex_replace { column = "v", pattern = [[(.)(.?)]], with = "$2$1" },
      hooks.regex_extract { column = "v", pattern = [[.(.*)]] },
      hooks.split_rows { column = "v", separator = "a" },
    }
    for name in ("upper lower title_case remove_accents strip_invisible repair_mojibake decode_html"):gmatch "%S+" do
      list[#list + 1] = hooks[name] "v"
    end
    for _, hook in ipairs(list) do
      local values, normal = hooked(hook, cells, "empty"), {}
      for i, value in ipairs(values) do
        normal[i] = value and printed(value)
      end
      assert.same(normal, values)
    end
  end)
end)

describe("the text hook", function()
  it("trim knows every kind of space", function()
    turns(hooks.trim "v", { { " a  b\t\n", "a  b" }, { "\u{A0}à\u{3000}", "à" }, { " \u{202F}", false }, { "à" } })
    turns(hooks.trim { column = "v", collapse = true }, { { " a \u{A0}\nb c ", "a b c" }, { "a b" } })
  end)

  it("upper and lower use Unicode's full mappings", function()
    turns(
      hooks.upper "v",
      { { "Straße ﬁn élan", "STRASSE FIN ÉLAN" }, { "ǆ İ ı 東", "Ǆ İ I 東" }, { "ΐ", "\u{3AA}\u{301}" } }
    )
    turns(
      hooks.lower "v",
      { { "ÉCOLE ẞ", "école ß" }, { "ΟΔΟΣ ΣΑΣ Σ", "οδος σας σ" }, { "İ", "i\u{307}" } }
    )
  end)

  it("title_case minds apostrophes, hyphens and digits", function()
    turns(hooks.title_case "v", {
      { "jean-éric O'NEIL", "Jean-Éric O'Neil" },
      { "ANN'S 3RD café, i'll say", "Ann's 3rd Café, I'll Say" },
      { "'ǆem' ﬁne ΟΔΟΣ ᾳ", "'ǅem' Fine Οδος ᾼ" },
    })
  end)

  it("remove_accents leaves other scripts and signs whole", function()
    turns(hooks.remove_accents "v", {
      { "Łódź Ørsted Việt Nam Ǿ", "Lodz Orsted Viet Nam O" },
      { "Αθήνα x\u{301}", "Αθηνα x" },
      { "Йошкар がぎ हिन्दी 한글 ≠ × ß" },
    })
  end)

  it("strip_invisible keeps what shapes emoji and words", function()
    turns(hooks.strip_invisible "v", {
      { "\u{FEFF}A\u{200B}B\u{AD}C\1\127\u{202E}\u{200D}", "ABC" },
      { "a\u{A0}b\tc\n", "a b\tc\n" },
      { "e\u{200B}\u{301}", "é" },
      { "\u{200B}", false },
      { "ب\u{61C}\u{115F}\u{180E}\u{2060}\u{3164}\u{FFA0}\u{1D173}\u{E0001}\u{1680}東\u{3000}\u{85}x", "ب 東  x" },
      { "👩\u{200D}🔬 ❤\u{FE0F} می\u{200C}شود" },
    })
  end)

  it("repair_mojibake repairs once or twice spoilt text, and no sound text", function()
    turns(hooks.repair_mojibake "v", {
      { "cafÃ© â‚¬5 itâ€™s", "café €5 it’s" },
      { "cafÃƒÂ©", "café" },
      { "Ð\u{9C}Ð¸Ñ€", "Мир" },
      { "ðŸ˜€", "😀" },
      { "NESTLÉ®" },
      { "SÃO PAULO" },
      { "groß“" },
      { "café 東京" },
    })
  end)

  it("decode_html decodes once, and leaves what is no reference", function()
    turns(hooks.decode_html "v", {
      { "R&amp;D &lt;b&gt; &eacute;&#233;&#xE9; &euro;&#128; &Scaron;&omega;&apos;", "R&D <b> ééé €€ Šω'" },
      { "&amp;lt;", "&lt;" },
      { "e&#769;", "é" },
      { "AT&T; a&b=1 &; &#; &#x; &#0; &#xD800; &#99999999; &" },
    })
  end)

  it("pad_zeros pads codes only", function()
    local hook = hooks.pad_zeros { column = "v", length = 4 }
    turns(hook, { { "7", "0007" }, { "A1", "00A1" }, { "12345" }, { "-1" }, { "N/A" } })
  end)

  it("strip_zeros keeps a zero that means something", function()
    turns(hooks.strip_zeros "v", { { "0070", "70" }, { "000", "0" }, { "00.5", "0.5" }, { "00A1", "A1" } })
  end)

  it("truncate never cuts a character", function()
    local hook = hooks.truncate { column = "v", length = 2 }
    turns(hook, {
      { "abc", "ab" },
      { "éàü", "éà" },
      { "ax\u{301}y", "ax\u{301}" },
      { "🇫🇷🇩🇪🇮🇹", "🇫🇷🇩🇪" },
      { "é" },
    })
  end)

  it("mask hides all of a value that is too short to hide a part of", function()
    turns(hooks.mask "v", { { "abé", "***" } })
    local hook = hooks.mask { column = "v", keep_first = 1, keep_last = 2, with = "•" }
    turns(hook, { { "élodie", "é•••ie" }, { "abc", "•••" } })
    turns(hook, {
      { "склад", "с••ад" },
      { "Oslo🇳🇴!", "O•••🇳🇴!" },
      { "abcq\u{301}de", "a•••de" },
    })
  end)

  it("parse_email leaves the bare address", function()
    turns(hooks.parse_email "v", {
      { " A.B+c@Example.ORG ", "a.b+c@example.org" },
      { "Sales <MAILTO:é@bücher.example>", "é@bücher.example" },
    })
    local bad =
      { "a", "a@b", "@b.org", "a..b@c.org", "a b@c.org", "a@-b.org", "a@b.org.", "a@b.org, c <c@d.org>", "<>" }
    local values, result = hooked(hooks.parse_email "v", bad, "reject")
    assert.same({}, values)
    assert.equal("is not an email address such as name@example.org", result.rejects[1].reason)
  end)
end)
