"""The stored names of formulas and model frames."""

HOMES = {
    "formula.Design": "formula.design:Design",
    "formula.Memory": "formula.evaluate:Memory",
    "formula.ModelFrame": "formula.frame:ModelFrame",
    "formula.Source": "formula.frame:Source",
    "formula.Learned": "formula.functions:Learned",
    "formula.Polynomials": "formula.polynomials:Polynomials",
    "formula.polynomials": "formula.polynomials:_polynomials",
    "formula.Found": "formula.scope:Found",
    "formula.Apply": "formula.syntax:Apply",
    "formula.Chain": "formula.syntax:Chain",
    "formula.Constant": "formula.syntax:Constant",
    "formula.Formula": "formula.syntax:Formula",
    "formula.Group": "formula.syntax:Group",
    "formula.Index": "formula.syntax:Index",
    "formula.Name": "formula.syntax:Name",
    "formula.Prefix": "formula.syntax:Prefix",
    "formula.Terms": "formula.terms:Terms",
    "formula.Factor": "formula.variables:Factor",
    "formula.Matrix": "formula.variables:Matrix",
}
