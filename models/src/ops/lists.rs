//! A list of lists, in one allocation.

#[derive(Clone, Debug)]
pub(crate) struct Lists<T> {
    /// Those after the last list's end belong to the list that is being built.
    pub(crate) items: Vec<T>,
    /// Where each list starts, and where the last one ends.
    bounds: Vec<usize>,
}

impl<T> Lists<T> {
    pub(crate) fn with_capacity(items: usize) -> Self {
        Self { items: Vec::with_capacity(items), bounds: vec![0] }
    }

    pub(crate) fn end_list(&mut self) {
        self.bounds.push(self.items.len());
    }

    pub(crate) fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline(always)]
    pub(crate) fn iter(&self) -> impl Iterator<Item = &[T]> {
        self.bounds.windows(2).map(|bounds| &self.items[bounds[0]..bounds[1]])
    }
}
