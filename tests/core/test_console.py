"""``pb.print``. compat_tests/printing compares its print-outs with R's."""

import pytest

import pyboot as pb


def test_digits_last_for_one_call(capsys):
    pb.print(1 / 3, 2)
    pb.print(1 / 3)
    pb.print("a", quote=False)
    assert capsys.readouterr().out == "[1] 0.33\n[1] 0.3333333\n[1] a\n"


def test_our_values_keep_their_print_outs(capsys):
    fit = pb.lm("dist ~ speed", pb.data("cars"))
    for x in (fit, pb.coef(fit), pb.vcov(fit), pb.anova(fit), pb.logLik(fit), pb.summary([1, 5])):
        pb.print(x)
        assert capsys.readouterr().out == f"{x}\n"


def test_a_second_value_is_refused():
    with pytest.raises(pb.PybootError, match="digits"):
        pb.print("p:", 0.5)


def test_importing_everything_leaves_pythons_print():
    assert "print" not in pb.__all__


@pytest.mark.parametrize("make", [pb.ns, pb.poly])
def test_a_basis_prints_as_a_matrix(capsys, make):
    pb.print(make([1, 2, 4], 2))
    assert capsys.readouterr().out.splitlines()[0].split() == ["[,1]", "[,2]"]
