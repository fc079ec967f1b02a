--- The last page of the API beside the first, each asked for many times over one connection.

--- bash ask.sh TIMES ROUTE PAGE, where PAGE is "first" or "last".
local ASK = [[
set -e
exec 3< <(exec lm serve)
trap "kill $!" EXIT
read -r link <&3
ask() { curl -sf --noproxy '*' --oauth2-bearer "${link#*=}" "$@"; }
url="${link%#*}api/entities/Order/$2"
total=$(ask "$url&limit=0" | tee total.json | sed 's/.*"total": \([0-9]*\).*/\1/')
[ "$3" = last ] && offset=$((total > 100 ? total - 100 : 0)) || offset=0
ask $(yes "$url&offset=$offset" | head -n "$1") > pages.json
]]

local function pages(name, times, route)
  local workload = { name = "api-" .. name, data = "orders", folder = "orders", files = { ["ask.sh"] = ASK } }
  for i, page in ipairs { "last", "first" } do
    workload[i] = {
      name = page .. " page",
      reads = "lm build job.lua",
      command = ("bash ask.sh %d '%s' %s"):format(times, route, page),
      result = "cat total.json; grep -o '\"_conflicts\":' pages.json | wc -l",
    }
  end
  return workload
end

return {
  pages("rows", 1000, "rows?"),
  pages("filtered", 50, "rows?filter=status=PICKED"),
  pages("sorted", 10, "rows?sort=-amount"),
  pages("conflicts", 20, "conflicts?"),
}
