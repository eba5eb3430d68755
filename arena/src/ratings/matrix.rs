//! Solving with a symmetric, positive definite matrix.

use std::collections::{BTreeMap, BTreeSet};

/// A matrix of this size is factored as it is.
const SMALL: usize = 200;
/// A row with more entries than this is cheaper to leave in the dense part.
const MOST_NEIGHBOURS: usize = 48;

/// A factored matrix. Each player of a large pool meets only a few others, so most unknowns can be eliminated cheaply,
/// the least connected first. That leaves a much smaller matrix for the part whose cost is cubic.
pub(super) struct Factors {
    eliminated: Vec<Eliminated>,
    /// The other unknowns, rising.
    rest: Vec<usize>,
    dense: Cholesky,
}

struct Eliminated {
    index: usize,
    pivot: f64,
    /// The entries of its row at that time, divided by the pivot.
    weights: Vec<(usize, f64)>,
}

impl Factors {
    /// Factors the sum of the entries `(row, column, value)`, which lie on or below the diagonal.
    pub(super) fn new(size: usize, entries: &[(usize, usize, f64)]) -> Self {
        if size <= SMALL {
            return Self { eliminated: Vec::new(), rest: (0..size).collect(), dense: Cholesky::new(size, entries) };
        }
        let mut rows = vec![BTreeMap::<usize, f64>::new(); size];
        for &(row, column, value) in entries {
            *rows[row].entry(column).or_default() += value;
            if row != column {
                *rows[column].entry(row).or_default() += value;
            }
        }
        let eliminated = eliminate(&mut rows);
        let rest: Vec<usize> = (0..size).filter(|&index| !rows[index].is_empty()).collect();
        let place = |index: usize| rest.partition_point(|&other| other < index);
        let lower =
            |&row: &usize| rows[row].range(..=row).map(move |(&column, &value)| (place(row), place(column), value));
        let dense = Cholesky::new(rest.len(), &rest.iter().flat_map(lower).collect::<Vec<_>>());
        Self { eliminated, rest, dense }
    }

    /// The vector that the matrix maps to `vector`.
    pub(super) fn solve(&self, mut vector: Vec<f64>) -> Vec<f64> {
        for Eliminated { index, weights, .. } in &self.eliminated {
            let own = vector[*index];
            weights.iter().for_each(|&(other, weight)| vector[other] -= weight * own);
        }
        let solved = self.dense.solve(self.rest.iter().map(|&index| vector[index]).collect());
        self.rest.iter().zip(solved).for_each(|(&index, value)| vector[index] = value);
        for Eliminated { index, pivot, weights } in self.eliminated.iter().rev() {
            let known: f64 = weights.iter().map(|&(other, weight)| weight * vector[other]).sum();
            vector[*index] = vector[*index] / pivot - known;
        }
        vector
    }
}

/// Gaussian elimination of the shortest rows, which are left empty.
fn eliminate(rows: &mut [BTreeMap<usize, f64>]) -> Vec<Eliminated> {
    let diagonal: Vec<f64> =
        rows.iter().enumerate().map(|(index, row)| row.get(&index).copied().unwrap_or(0.0)).collect();
    let mut by_length: BTreeSet<(usize, usize)> = rows.iter().map(BTreeMap::len).zip(0..).collect();
    let mut eliminated = Vec::new();
    while let Some((_, index)) = by_length.pop_first().filter(|shortest| shortest.0 <= MOST_NEIGHBOURS) {
        let mut row = std::mem::take(&mut rows[index]);
        // Rounding must not turn a barely positive pivot into zero.
        let pivot = row.remove(&index).unwrap_or(0.0).max(diagonal[index] * 1e-14);
        for (&other, &value) in &row {
            by_length.remove(&(rows[other].len(), other));
            rows[other].remove(&index);
            row.iter().for_each(|(&column, &entry)| *rows[other].entry(column).or_default() -= value * entry / pivot);
            by_length.insert((rows[other].len(), other));
        }
        let weights = row.into_iter().map(|(other, value)| (other, value / pivot)).collect();
        eliminated.push(Eliminated { index, pivot, weights });
    }
    eliminated
}

/// The lower triangle of a Cholesky factor. Row `i` ends at the diagonal and omits its leading zeros.
struct Cholesky {
    rows: Vec<Vec<f64>>,
}

impl Cholesky {
    fn new(size: usize, entries: &[(usize, usize, f64)]) -> Self {
        let mut lengths = vec![1; size];
        entries.iter().for_each(|&(row, column, _)| lengths[row] = lengths[row].max(row - column + 1));
        let mut rows: Vec<Vec<f64>> = lengths.iter().map(|&length| vec![0.0; length]).collect();
        entries.iter().for_each(|&(row, column, value)| rows[row][lengths[row] - 1 - (row - column)] += value);
        for index in 0..size {
            let (done, rest) = rows.split_at_mut(index);
            let row = &mut rest[0];
            let last = lengths[index] - 1;
            for (place, above) in done[index - last..].iter().enumerate() {
                row[place] = substitute(above, &row[..=place]);
            }
            // Rounding must not turn a barely positive pivot into zero.
            row[last] = (row[last] - dot(&row[..last], &row[..last])).max(row[last] * 1e-14).sqrt();
        }
        Self { rows }
    }

    fn solve(&self, mut vector: Vec<f64>) -> Vec<f64> {
        let first = vector.iter().position(|&value| value != 0.0).unwrap_or(0);
        for (index, row) in self.rows.iter().enumerate().skip(first) {
            vector[index] = substitute(row, &vector[first..=index]);
        }
        for (index, row) in self.rows.iter().enumerate().rev() {
            let last = row.len() - 1;
            let solved = vector[index] / row[last];
            vector[index] = solved;
            vector[index - last..index].iter_mut().zip(row).for_each(|(value, factor)| *value -= factor * solved);
        }
        vector
    }
}

/// One step of forward substitution. Both slices end in the column of the row's diagonal.
fn substitute(row: &[f64], values: &[f64]) -> f64 {
    let shared = row.len().min(values.len());
    let row = &row[row.len() - shared..];
    let values = &values[values.len() - shared..];
    (values[shared - 1] - dot(&row[..shared - 1], &values[..shared - 1])) / row[shared - 1]
}

/// Four separate sums let the compiler use vector instructions.
fn dot(left: &[f64], right: &[f64]) -> f64 {
    let (left, left_rest) = left.as_chunks::<4>();
    let (right, right_rest) = right.as_chunks::<4>();
    let mut sums = [0.0; 4];
    for (a, b) in left.iter().zip(right) {
        sums = [sums[0] + a[0] * b[0], sums[1] + a[1] * b[1], sums[2] + a[2] * b[2], sums[3] + a[3] * b[3]];
    }
    sums.iter().sum::<f64>() + left_rest.iter().zip(right_rest).map(|(a, b)| a * b).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use damzero_env::seeded;
    use rand::RngExt;

    use super::*;

    #[test]
    fn a_large_sparse_system_is_solved() {
        let size = 600;
        let mut random = seeded(&[1]);
        let mut entries = vec![(0, 0, 1.0)];
        for row in (1..size).flat_map(|row| [row; 4]) {
            let column = random.random_range(0..row as u32) as usize;
            let value = random.random_range(0.01..1.0);
            entries.extend([(row, row, value), (column, column, value), (row, column, -value)]);
        }
        let wanted: Vec<f64> = (0..size).map(|_| random.random()).collect();
        let mut image = vec![0.0; size];
        for &(row, column, value) in &entries {
            image[row] += value * wanted[column];
            image[column] += if row == column { 0.0 } else { value * wanted[row] };
        }
        let factors = Factors::new(size, &entries);
        assert!(factors.eliminated.len() > size / 2 && !factors.rest.is_empty());
        assert!(factors.solve(image).iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() < 1e-8));
    }
}
