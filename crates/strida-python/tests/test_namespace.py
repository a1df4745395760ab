"""The namespace is complete, documented and typed."""

import ast
import pathlib

import pytest
import strida

ARRAY_API = """e inf nan newaxis pi arange asarray empty empty_like eye from_dlpack full full_like
    linspace meshgrid ones ones_like tril triu zeros zeros_like astype can_cast finfo iinfo isdtype
    result_type bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64 complex64
    complex128 abs acos acosh add asin asinh atan atan2 atanh bitwise_and bitwise_left_shift
    bitwise_invert bitwise_or bitwise_right_shift bitwise_xor ceil clip conj copysign cos cosh
    divide equal exp expm1 floor floor_divide greater greater_equal hypot imag isfinite isinf isnan
    less less_equal log log1p log2 log10 logaddexp logical_and logical_not logical_or logical_xor
    maximum minimum multiply negative nextafter not_equal positive pow real reciprocal remainder
    round sign signbit sin sinh square sqrt subtract tan tanh trunc take take_along_axis matmul
    matrix_transpose tensordot vecdot broadcast_arrays broadcast_shapes broadcast_to concat
    expand_dims flip moveaxis permute_dims repeat reshape roll squeeze stack tile unstack argmax
    argmin count_nonzero nonzero searchsorted where isin unique_all unique_counts unique_inverse
    unique_values argsort sort cumulative_prod cumulative_sum max mean min prod std sum var all any
    diff __array_namespace_info__"""


def declared(body):
    for node in body:
        if isinstance(node, ast.ImportFrom):
            yield from (alias.asname for alias in node.names if alias.asname)
        elif isinstance(node, ast.AnnAssign):
            yield node.target.id
        elif isinstance(node, ast.Assign):
            yield node.targets[0].id
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name


def stub(name):
    return ast.parse((pathlib.Path(strida.__file__).parent / name).read_text()).body


def public(names):
    return {name for name in names if not name.startswith("_")}


def test_the_array_api_is_all_there():
    assert [name for name in ARRAY_API.split() if not hasattr(strida, name)] == []


def test_the_stub_has_the_names_of_the_core():
    assert public(declared(stub("_core.pyi"))) == public(strida._core.__all__)


@pytest.mark.parametrize("name", ["ndarray", "ufunc", "flatiter"])
def test_the_stubs_of_classes_declare_only_what_exists(name):
    (body,) = (node.body for node in stub("_strida.pyi") if getattr(node, "name", "") == name)
    assert public(declared(body)) <= set(dir(getattr(strida, name)))


def test_the_stub_has_every_attribute_of_an_array():
    classes = ("ndarray", "_ArrayOrScalar")
    bodies = [node.body for node in stub("_strida.pyi") if getattr(node, "name", "") in classes]
    assert public(declared(sum(bodies, []))) == public(dir(strida.ndarray))
