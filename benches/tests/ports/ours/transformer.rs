use strida::{Result, prelude::*};

type Matrix = TypedArray<f32, 2>;

fn normalised(x: &Matrix) -> Result<Matrix> {
    ((x - x.mean(keepdims(1))?) / (x.var(keepdims(1))? + 1e-5).sqrt()?).into_typed()
}

fn softmax(mut x: Matrix) -> Result<Matrix> {
    x -= x.max(keepdims(1))?;
    x = x.exp();
    x /= x.sum(keepdims(1))?;
    Ok(x)
}

/// The scores of the next token after each, from blocks of causal attention and a perceptron.
pub fn forward(tokens: &[usize], table: &Matrix, blocks: &[[Matrix; 6]]) -> Result<Matrix> {
    let (n, width) = (tokens.len(), 8);
    let mask = Matrix::from_fn([n, n], |[i, j]| if j > i { f32::MIN } else { 0.0 });
    let mut x: Matrix = table.take(tokens, 0)?.into_typed()?;
    for [wq, wk, wv, wo, up, down] in blocks {
        let mut y = normalised(&x)?;
        let [q, k, v] = [wq, wk, wv].map(|w| y.dot(w));
        for (head, mut out) in y.chunks_mut(1, width).enumerate() {
            let [q, k, v] = [&q, &k, &v].map(|m| m.slice_axis(1, head * width..(head + 1) * width));
            out.assign(softmax(q.dot(&k.t()) / (width as f32).sqrt() + &mask)?.dot(&v))?;
        }
        x += y.dot(wo);
        x += normalised(&x)?.dot(up).map(|h| h.max(0.0)).dot(down);
    }
    Ok(normalised(&x)?.dot(&table.t()))
}
