//! NumPy's rules for an index, applied one element at a time.

use strida_layout::Slice;

#[derive(Clone, Debug)]
pub enum Part {
    Integer(isize),
    Slice(Slice),
    Ellipsis,
    NewAxis,
    /// A shape, and the indices in C order.
    Array(Vec<usize>, Vec<i64>),
    /// A shape, which may be empty, and the truths in C order.
    Mask(Vec<usize>, Vec<bool>),
}

impl Part {
    pub fn axes(&self) -> usize {
        match self {
            Self::Ellipsis | Self::NewAxis => 0,
            Self::Mask(shape, _) => shape.len(),
            _ => 1,
        }
    }

    fn is_advanced(&self) -> bool {
        matches!(self, Self::Integer(_) | Self::Array(..) | Self::Mask(..))
    }
}

/// Every coordinate of `shape`, in C order.
pub fn coordinates(shape: &[usize]) -> Vec<Vec<usize>> {
    shape.iter().fold(vec![vec![]], |heads, &len| {
        heads.iter().flat_map(|head| (0..len).map(move |i| [&head[..], &[i]].concat())).collect()
    })
}

/// The position in an array of `shape` that a coordinate of a broadcast of it reads.
pub fn broadcast_position(shape: &[usize], at: &[usize]) -> usize {
    let at = at.iter().rev().chain(std::iter::repeat(&0));
    let pairs: Vec<_> = shape.iter().rev().zip(at).collect();
    pairs.iter().rev().fold(0, |position, &(&len, &i)| position * len + i % len)
}

fn broadcast(a: &[usize], b: &[usize]) -> Option<Vec<usize>> {
    let len = |shape: &[usize], back| shape.len().checked_sub(back).map_or(1, |axis| shape[axis]);
    let joined = |back| match (len(a, back), len(b, back)) {
        (1, n) | (n, 1) => Some(n),
        (m, n) => (m == n).then_some(m),
    };
    (1..=a.len().max(b.len())).rev().map(joined).collect()
}

fn locate(index: i64, len: usize) -> Option<usize> {
    (0..len).find(|&i| i as i64 == index || i as i64 - len as i64 == index)
}

/// The result's shape and, for each of its elements, the coordinates in the array; or `None` for a
/// bad index.
pub fn select(shape: &[usize], parts: &[Part]) -> Option<(Vec<usize>, Vec<Vec<usize>>)> {
    let skipped = shape.len().checked_sub(parts.iter().map(Part::axes).sum())?;
    // The index arrays as (axis, shape, indices), and the sliced axes as (axis, positions).
    let (mut arrays, mut sliced) = (Vec::new(), Vec::<(Option<usize>, Vec<usize>)>::new());
    let (mut axis, mut outer, mut place) = (0, Vec::new(), None);
    let whole = |axis: usize| (Some(axis), (0..shape[axis]).collect());
    for part in parts {
        place = place.or(part.is_advanced().then_some(sliced.len()));
        match part {
            &Part::Integer(index) => {
                arrays.push((axis, vec![], vec![locate(index as i64, shape[axis])? as i64]));
            }
            Part::Slice(slice) => {
                let (start, count, step) = slice.resolve(shape[axis]).unwrap();
                let positions = (0..count as isize).map(|i| (start as isize + i * step) as usize);
                sliced.push((Some(axis), positions.collect()));
            }
            Part::Ellipsis => {
                sliced.extend((axis..axis + skipped).map(whole));
                axis += skipped;
            }
            Part::NewAxis => sliced.push((None, vec![0])),
            Part::Array(own, indices) => {
                if own.is_empty() {
                    locate(indices[0], shape[axis])?;
                }
                outer = broadcast(&outer, own)?;
                arrays.push((axis, own.clone(), indices.clone()));
            }
            Part::Mask(own, truths) => {
                own.iter().zip(&shape[axis..]).all(|(a, b)| a == b).then_some(())?;
                let all = coordinates(own).into_iter().zip(truths);
                let chosen: Vec<_> = all.filter(|&(_, &truth)| truth).collect();
                outer = broadcast(&outer, &[chosen.len()])?;
                for k in 0..own.len() {
                    let indices = chosen.iter().map(|(at, _)| at[k] as i64).collect();
                    arrays.push((axis + k, vec![chosen.len()], indices));
                }
            }
        }
        axis += part.axes();
    }
    sliced.extend((axis..shape.len()).map(whole));
    let groups = parts.split(|part| !part.is_advanced()).filter(|group| !group.is_empty());
    let place = if groups.count() == 1 { place? } else { 0 };

    let source = |at: &[usize]| {
        let mut source = vec![0; shape.len()];
        for (axis, own, indices) in &arrays {
            source[*axis] = locate(indices[broadcast_position(own, at)], shape[*axis])?;
        }
        Some(source)
    };
    coordinates(&outer).iter().try_for_each(|at| source(at).map(drop))?;
    let mut result: Vec<_> = sliced.iter().map(|(_, positions)| positions.len()).collect();
    result.splice(place..place, outer.iter().copied());
    let element = |mut at: Vec<usize>| {
        let mut source = source(&at.drain(place..place + outer.len()).collect::<Vec<_>>()).unwrap();
        for ((axis, positions), i) in sliced.iter().zip(at) {
            axis.iter().for_each(|&axis| source[axis] = positions[i]);
        }
        source
    };
    let sources = coordinates(&result).into_iter().map(element).collect();
    Some((result, sources))
}
