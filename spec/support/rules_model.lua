--- Rules per column as the manual states them, in plain and slow Lua. It shares no code with lm.
--- A member is `{ source, values }`; text is from a small alphabet, and numbers are integers.
local model = {}

local function form(value, ignore)
  local ways = " " .. table.concat(ignore or {}, " ") .. " "
  value = ways:find " case " and value:lower():gsub("É", "é") or value
  value = ways:find " accents " and value:gsub("é", "e"):gsub("É", "E") or value
  return ways:find " spaces " and value:gsub(" ", "") or value
end

local function having(members, name, source)
  local found = {}
  for _, member in ipairs(members) do
    found[#found + 1] = member.values[name] and member.source == (source or member.source) and member or nil
  end
  return found
end

local function agree(members, name, rule)
  for _, one in ipairs(having(members, name)) do
    for _, other in ipairs(having(members, name)) do
      local a, b = one.values[name], other.values[name]
      local near = rule.tolerance and math.abs(a - b) <= tonumber(rule.tolerance)
      if not (form(a, rule.ignore) == form(b, rule.ignore) or near or rule.same and rule.same(a, b)) then
        return false
      end
    end
  end
  return true
end

--- The larger wins.
local function score(member, rivals, name, rule)
  local value, pick, all, votes = member.values[name], rule.pick, {}, 0
  for i, rival in ipairs(rivals) do
    all[i] = rival.values[name]
    votes = votes + (form(all[i], rule.ignore) == form(value, rule.ignore) and 1 or 0)
  end
  return pick == "majority" and votes
    or pick == "longest" and utf8.len(value)
    or pick == "min" and -value
    or pick == "max" and value
    or type(pick) == "table" and (member.values[pick.newest] or -math.huge)
    or type(pick) == "function" and pick(all) == value and 1
    or 0
end

local function winner(members, name, rules)
  local rule = rules[name] or {}
  local leader = rule.follow and winner(members, rule.follow, rules)
  local rivals = having(members, name, rule.prefer)
  rivals = rivals[1] and rivals or having(members, name)
  local best = rivals[1]
  for _, rival in ipairs(rivals) do
    best = score(rival, rivals, name, rule) > score(best, rivals, name, rule) and rival or best
  end
  return leader or best
end

--- One key's values, and for each column the member that gave it and whether it is in conflict.
function model.fuse(members, columns, rules)
  local values, winners, disputed = {}, {}, {}
  for _, name in ipairs(columns) do
    local rule = rules[name] or {}
    winners[name] = winner(members, name, rules)
    values[name] = winners[name] and winners[name].values[name]
    disputed[name] = rule.conflicts ~= false and not agree(members, name, rule) or nil
  end
  return values, winners, disputed
end

local function last(values)
  return values[#values]
end

local function same_length(a, b)
  return #tostring(a) == #tostring(b)
end

model.COLUMNS = { "word", "note", "amount", "stamp" }

--- Random rules for those columns, of which the first two are text.
function model.draw_rules(random, sources)
  local rules, order = {}, { table.unpack(model.COLUMNS) }
  table.insert(order, random:integer(1, 4), table.remove(order))
  table.insert(order, random:integer(1, 4), table.remove(order, 1))
  for i, name in ipairs(order) do
    local is_text, rule = name == "word" or name == "note", {}
    if i > 1 and random:chance(30) then
      rule.follow = order[random:integer(1, i - 1)]
    else
      rule.prefer = random:maybe(sources, 65)
      rule.pick = random:maybe(
        { "majority", is_text and "longest" or random:pick { "min", "max" }, { newest = "stamp" }, last },
        35
      )
    end
    rule.ignore = is_text and random:maybe({ { "case" }, { "accents", "spaces" }, { "case", "accents", "spaces" } }, 40)
      or nil
    rule.tolerance = not is_text and random:maybe({ "0", "1", "2.5" }, 50) or nil
    rule.same = not (rule.tolerance or rule.ignore) and random:maybe({ same_length }, 60) or nil
    rule.conflicts = not random:chance(12)
    rules[name] = random:chance(85) and rule or nil
  end
  return rules
end

model.TYPES = {
  { id = "text" },
  { code = "text" },
  { word = "text" },
  { note = "text" },
  { amount = "bigint" },
  { stamp = "bigint" },
}

function model.draw_row(random, id, codes)
  local words = { "été", "ete", "ÉTÉ", "e te", "Ete", "hiver" }
  local row =
    { id = tostring(id), code = random:pick(codes), word = random:maybe(words), note = random:maybe(words, 40) }
  row.amount, row.stamp = random:maybe { -3, 8, 9, 10, 12 }, random:maybe({ 1, 2, 3 }, 30)
  return row
end

return model
