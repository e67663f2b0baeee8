from cwvae_tf.reports.tables import render_table

ROWS = [["name", "n"], ["<b>$a$\nb", "10"]]


def test_three_styles():
    assert render_table(ROWS).splitlines() == ["name     n", "<b>$a$  10", "b"]
    assert render_table(ROWS[:1], "markdown").splitlines() == ["| name |   n |", "| ---- | --: |"]
    page = render_table(ROWS, "html")
    assert '<td style="text-align: left">&lt;b&gt;$a$<br>b</td><td>10</td>' in page
    assert "mathjax_ignore" in page
