//! A list whose places are used again.

pub(crate) struct Slots<T> {
    items: Vec<Option<T>>,
    free: Vec<usize>,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { items: Vec::new(), free: Vec::new() }
    }
}

impl<T> Slots<T> {
    /// Adds what `make` gives for a free place.
    pub(crate) fn insert(&mut self, make: impl FnOnce(usize) -> T) -> (usize, &T) {
        let place = self.free.pop().unwrap_or(self.items.len());
        self.items.resize_with(self.items.len().max(place + 1), || None);
        (place, self.items[place].insert(make(place)))
    }

    #[inline]
    pub(crate) fn get(&self, place: usize) -> Option<&T> {
        self.items.get(place)?.as_ref()
    }

    pub(crate) fn remove(&mut self, place: usize) -> Option<T> {
        self.items.get_mut(place)?.take().inspect(|_| self.free.push(place))
    }
}
