"""The text of the browser's page keeps its meaning."""

CASES = {
    "$19<sup>99</sup> H<sub>2</sub>O": "$19^99 H_(2)O",
    "<style>p>.old{text-decoration:line-through}</style><p><b class=old>20 </b>15<i hidden>9</i>": "[struck: 20] 15",
    "19<span style='font-size:9px'>99</span> 20<b>24</b> 1<u style='display:inline-block'>2</u>": "19 99 2024 1 2",
    "<ruby>漢字<rp>(</rp><rt>かんじ</rt></ruby>": "漢字[reading: かんじ]",
    "<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>": "1/2",
    "<input type=checkbox checked>Tea <input type=password value=a>": "[x] Tea",
    "<select><option>S<option selected>M</select>": "[options: S; [x] M]",
    "<ol start=15><li>a<li>b</ol>": "15. a\n16. b",
    "<table><tr><td rowspan=2>a<td><td>1<tr><td colspan=2>2</table>": "| a |  | 1 |\n| [merged with above] | 2 | |",
    "<pre>a\n\n  b</pre><details><summary>More</summary>Closed</details>": "a\n\n  b\nMore",
}


def test_what_the_page_shows_is_marked(tools, site):
    page = "".join(f"<div id=case{number}>{markup}</div>" for number, markup in enumerate(CASES))
    tools.ok("navigate", url=site.at("/", f"<meta charset=utf-8>{page}"))
    for number, text in enumerate(CASES.values()):
        assert tools.ok("get_text", selector=f"#case{number}").endswith(f"\n{text}")


def test_a_list_and_an_outline_keep_prices_apart(tools, site):
    page = """<p><s>$30</s> $20<p>$19<span style="vertical-align:super">99</span><p>$5<small>25</small><p>Call 12 34"""
    tools.ok("navigate", url=site.at("/", page))
    assert tools.ok("list", selector="p").endswith("0. [struck: $30] $20\n1. $19^99\n2. $5 25\n3. Call 12 34")
    assert "[The outline loses these marks:\n[struck: $30] $20\n$19^99\n$5 25\n]\n- " in tools.ok("snapshot")
    assert "marks" not in tools.ok("snapshot", selector="text=Call")
