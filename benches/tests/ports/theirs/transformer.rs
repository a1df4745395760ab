use ndarray::prelude::*;

type Matrix = Array2<f32>;

fn normalised(x: &Matrix) -> Matrix {
    let mean = x.mean_axis(Axis(1)).unwrap().insert_axis(Axis(1));
    (x - mean) / (x.var_axis(Axis(1), 0.0).insert_axis(Axis(1)) + 1e-5).sqrt()
}

fn softmax(mut x: Matrix) -> Matrix {
    x -= &x.fold_axis(Axis(1), f32::MIN, |a, b| a.max(*b)).insert_axis(Axis(1));
    x = x.exp();
    x /= &x.sum_axis(Axis(1)).insert_axis(Axis(1));
    x
}

/// The scores of the next token after each, from blocks of causal attention and a perceptron.
pub fn forward(tokens: &[usize], table: &Matrix, blocks: &[[Matrix; 6]]) -> Matrix {
    let (n, width) = (tokens.len(), 8);
    let mask = Matrix::from_shape_fn((n, n), |(i, j)| if j > i { f32::MIN } else { 0.0 });
    let mut x = table.select(Axis(0), tokens);
    for [wq, wk, wv, wo, up, down] in blocks {
        let mut y = normalised(&x);
        let [q, k, v] = [wq, wk, wv].map(|w| y.dot(w));
        for (head, mut out) in y.axis_chunks_iter_mut(Axis(1), width).enumerate() {
            let [q, k, v] = [&q, &k, &v].map(|m| m.slice(s![.., head * width..(head + 1) * width]));
            out.assign(&softmax(q.dot(&k.t()) / (width as f32).sqrt() + &mask).dot(&v));
        }
        x += &y.dot(wo);
        x += &normalised(&x).dot(up).mapv(|h| h.max(0.0)).dot(down);
    }
    normalised(&x).dot(&table.t())
}
