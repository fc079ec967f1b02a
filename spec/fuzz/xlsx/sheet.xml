<w><si><t>a_x000D__xD83D__xDE00_</t><rPh><t>b</t></rPh></si><sheetData>
<row r="2"><c r="B2" t="s"><v>0</v></c><c s="1"><v>46207</v></c><c s="2"><v>61.5</v></c></row>
<row><c s="3"><v>0.25</v></c><c s="4"><v>-1.5E1</v></c><c s="6"><v>12</v></c><c t="b"><v>1</v></c></row>
<row r="9"><c t="e"><v>#N/A</v></c><c><f>1</f></c><c t="inlineStr"><is><t>x</t></is></c></row>
<row><c t="d" s="1"><v>2026-07-04T00:00:00</v></c><c><v>0.10000000000000001</v></c></row>
</sheetData></w>
