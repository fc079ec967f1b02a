--- The named characters of HTML 4, and those that HTML 5 adds for ASCII and the Latin alphabets.
--- A name without a code point has the one after its neighbour's.
local NAMES = [[
21=excl QUOT 22=quot num dollar percnt AMP 26=amp apos lpar rpar ast 2A=midast plus comma 2E=period sol 3A=colon semi
LT 3C=lt equals GT 3E=gt quest commat 5B=lbrack 5B=lsqb bsol rbrack 5D=rsqb 5F=lowbar grave 7B=lbrace 7B=lcub verbar
7C=vert rbrace 7D=rcub A0=nbsp iexcl cent pound curren yen brvbar sect die A8=uml copy ordf laquo not shy reg macr
AF=strns deg plusmn B1=pm sup2 sup3 acute micro para middot cedil sup1 ordm raquo frac14 frac12 BD=half frac34 iquest
Agrave Aacute Acirc Atilde Auml Aring C5=angst AElig Ccedil Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH
Ntilde Ograve Oacute Ocirc Otilde Ouml times Oslash Ugrave Uacute Ucirc Uuml Yacute THORN szlig agrave aacute acirc
atilde auml aring aelig ccedil egrave eacute ecirc euml igrave iacute icirc iuml eth ntilde ograve oacute ocirc otilde
ouml div F7=divide oslash ugrave uacute ucirc uuml yacute thorn yuml Amacr amacr Abreve abreve Aogon aogon Cacute
cacute Ccirc ccirc Cdot cdot Ccaron ccaron Dcaron dcaron Dstrok dstrok Emacr emacr 116=Edot edot Eogon eogon Ecaron
ecaron Gcirc gcirc Gbreve gbreve Gdot gdot Gcedil 124=Hcirc hcirc Hstrok hstrok Itilde itilde Imacr imacr 12E=Iogon
iogon Idot imath 131=inodot 133=ijlig Jcirc jcirc Kcedil kcedil kgreen Lacute lacute Lcedil lcedil Lcaron lcaron
Lmidot lmidot Lstrok lstrok Nacute nacute Ncedil ncedil Ncaron ncaron napos 14B=eng Omacr omacr 150=Odblac odblac
OElig oelig Racute racute Rcedil rcedil Rcaron rcaron Sacute sacute Scirc scirc Scedil scedil Scaron scaron Tcedil
tcedil Tcaron tcaron Tstrok tstrok Utilde utilde Umacr umacr Ubreve ubreve Uring uring Udblac udblac Uogon uogon Wcirc
wcirc Ycirc ycirc Yuml Zacute zacute Zdot zdot Zcaron zcaron 192=fnof 2C6=circ 2DC=tilde 391=Alpha Beta Gamma Delta
Epsilon Zeta Eta Theta Iota Kappa Lambda Mu Nu Xi Omicron Pi Rho 3A3=Sigma Tau Upsilon Phi Chi Psi Omega 3B1=alpha
beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigmaf sigma tau upsilon phi chi psi
omega 3D1=thetasym upsih 3D6=piv 2002=ensp emsp 2009=thinsp 200C=zwnj zwj lrm rlm 2013=ndash mdash 2018=lsquo rsquo
sbquo 201C=ldquo rdquo bdquo 2020=dagger Dagger bull 2026=hellip 2030=permil 2032=prime Prime 2039=lsaquo rsaquo
203E=oline 2044=frasl 20AC=euro 2111=image 2118=weierp 211C=real 2122=trade 2135=alefsym 2190=larr uarr rarr darr harr
21B5=crarr 21D0=lArr uArr rArr dArr hArr 2200=forall 2202=part exist 2205=empty 2207=nabla isin notin 220B=ni
220F=prod 2211=sum minus 2217=lowast 221A=radic 221D=prop infin 2220=ang 2227=and or cap cup int 2234=there4 223C=sim
2245=cong 2248=asymp 2260=ne equiv 2264=le ge 2282=sub sup nsub 2286=sube supe 2295=oplus 2297=otimes 22A5=perp
22C5=sdot 2308=lceil rceil lfloor rfloor 25CA=loz 2660=spades 2663=clubs 2665=hearts diams 27E8=lang rang
]]

local names, codes = {}, {}
for word in NAMES:gmatch "%S+" do
  local code, name = word:match "(%x+)=(%w+)"
  names[#names + 1], codes[#codes + 1] = name or word, code and tonumber(code, 16) or codes[#codes] + 1
end
return { names = names, codes = codes }
