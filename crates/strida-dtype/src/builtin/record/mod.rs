//! Dtypes made of other dtypes: records and sub-arrays.

mod builder;
pub(crate) mod comma;
mod literal;
mod rules;
mod structs;
mod sub_array;

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::Any;
use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};

use strida_platform::{HashMap, OnceBox};

pub use builder::RecordBuilder;
pub(super) use rules::register;
pub use structs::{struct_dtype, struct_field};

use crate::text::write_literal;
use crate::{
    ByteOrder, DType, Descriptor, Field, Item, ItemMut, Kind, Number, Result, Storage, ensure, err,
    promote_types,
};

/// Named fields at any offsets. Two records are equal if their fields and sizes are.
#[derive(Debug)]
struct Record {
    storage: Storage,
    /// Whether it was laid out as a C compiler would, which promotion and `repr` preserve.
    aligned: bool,
    /// The place of each field, by name and by title. The first lookup in a wide record makes it.
    places: OnceBox<HashMap<String, usize>>,
    /// See [`DType::record_cache`].
    cache: OnceBox<Box<dyn Any + Send + Sync>>,
}

/// Up to this many fields, comparing each name is faster than hashing one.
const FEW_FIELDS: usize = 16;

impl DType {
    /// A record whose fields follow each other with no padding. For other layouts, see
    /// [`RecordBuilder`].
    ///
    /// ```
    /// use strida_dtype::DType;
    ///
    /// let row = DType::record([("id", DType::of::<u8>()), ("name", DType::bytes(8)?)])?;
    /// assert_eq!(row.to_string(), "[('id', 'u1'), ('name', 'S8')]");
    /// assert_eq!(row.field("name")?.offset(), 1);
    /// # Ok::<(), strida_dtype::Error>(())
    /// ```
    pub fn record<N: Into<String>>(fields: impl IntoIterator<Item = (N, DType)>) -> Result<Self> {
        let add = |record: RecordBuilder, (name, dtype)| record.field(name, dtype);
        fields.into_iter().fold(RecordBuilder::new(), add).build()
    }

    /// The field of a record that has this name or title.
    pub fn field(&self, name: &str) -> Result<&Field> {
        let fields =
            self.fields().ok_or_else(|| err!(Key, "{self} has no fields, so no '{name}'"))?;
        let found = match self.descriptor::<Record>().filter(|_| fields.len() > FEW_FIELDS) {
            Some(record) => record.places().get(name).map(|&place| &fields[place]),
            None => fields.iter().find(|field| field.name() == name || field.title() == Some(name)),
        };
        found.ok_or_else(|| {
            let names: Vec<_> = fields.iter().map(Field::name).collect();
            err!(Key, "no field of name '{name}'; the fields are {names:?}")
        })
    }

    /// One value that lives as long as this record, where a language binding keeps its own form of
    /// the fields. `None` if this is no record, or if it holds a value of another type.
    pub fn record_cache<T: Any + Default + Send + Sync>(&self) -> Option<&T> {
        let cache = &self.descriptor::<Record>()?.cache;
        cache.get_or_init(|| Box::new(Box::new(T::default()))).downcast_ref()
    }

    /// A record of the same size with only the named fields, in the order given, each where it was.
    ///
    /// If this record owns resources, so does that one: they may lie between its fields.
    pub fn select_fields<N: AsRef<str>>(&self, names: impl IntoIterator<Item = N>) -> Result<Self> {
        ensure!(self.fields().is_some(), Key, "{self} has no fields to select");
        let mut record = self.emptied();
        for name in names {
            let (name, field) = (name.as_ref(), self.field(name.as_ref())?);
            ensure!(field.name() == name, Key, "'{name}' is a title; select '{}'", field.name());
            record = record.push(field.clone(), true);
        }
        record.build()
    }

    /// The same record with a new name for each field. An array can be viewed as it.
    pub fn rename_fields<N: Into<String>>(
        &self,
        names: impl IntoIterator<Item = N>,
    ) -> Result<Self> {
        let fields = self.fields().ok_or_else(|| err!(Value, "{self} has no fields to rename"))?;
        let names: Vec<String> = names.into_iter().map(N::into).collect();
        let (given, count) = (names.len(), fields.len());
        ensure!(given == count, Value, "{self} takes {count} names, not {given}");
        let renamed = fields.iter().zip(names).map(|(field, name)| Field { name, ..field.clone() });
        let record = renamed.fold(self.emptied(), |record, field| record.push(field, true));
        Ok(record.build()?.with_metadata_of(self))
    }

    /// A builder for other fields in the bytes of this record.
    fn emptied(&self) -> RecordBuilder {
        let record = RecordBuilder::new().itemsize(self.itemsize());
        record.aligned(self.is_aligned_record()).sealed(!self.is_plain())
    }

    /// Whether this is a record with a C compiler's alignment, or a sub-array of such records.
    pub fn is_aligned_record(&self) -> bool {
        match self.sub_array() {
            Some((base, _)) => base.is_aligned_record(),
            None => self.descriptor::<Record>().is_some_and(|record| record.aligned),
        }
    }

    /// Whether an element may have bytes that belong to no field. In a view of some fields they
    /// hold the other fields, so an assignment must leave them alone.
    pub fn has_padding(&self) -> bool {
        let Some(fields) = self.fields() else {
            return self.sub_array().is_some_and(|(base, _)| base.has_padding());
        };
        let end = fields.iter().try_fold(0, |end, field| {
            let follows = field.offset() == end && !field.dtype().has_padding();
            follows.then(|| end + field.dtype().itemsize())
        });
        end != Some(self.itemsize())
    }

    /// Whether this is a record or a sub-array.
    #[inline]
    pub fn has_parts(&self) -> bool {
        self.storage().has_parts()
    }

    /// Whether an element takes no bytes, and yet has too many parts to visit one by one, as a
    /// sub-array of a billion empty strings does.
    ///
    /// Such a dtype costs nothing to make or to read from a file. Code that recurses into
    /// [parts](Item::part) should skip it or refuse it.
    pub fn has_too_many_empty_parts(&self) -> bool {
        self.storage().has_too_many_empty_parts()
    }
}

impl Record {
    fn dtype(storage: Storage, aligned: bool) -> DType {
        DType::new(Self { storage, aligned, places: OnceBox::new(), cache: OnceBox::new() })
    }

    fn places(&self) -> &HashMap<String, usize> {
        self.places.get_or_init(|| {
            let keys = self.fields().iter().enumerate().flat_map(|(place, field)| {
                field.title().into_iter().chain([field.name()]).map(move |key| (key.into(), place))
            });
            Box::new(keys.collect())
        })
    }

    fn fields(&self) -> &[Field] {
        self.storage.fields().unwrap_or_default()
    }
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        self.storage.size() == other.storage.size() && self.fields() == other.fields()
    }
}

impl Hash for Record {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.storage.size(), self.fields()).hash(state);
    }
}

impl Descriptor for Record {
    fn class_name() -> &'static str {
        "record"
    }

    fn kind() -> Kind {
        Kind::Void
    }

    fn common(a: &DType, b: &DType) -> Result<DType> {
        let (ours, theirs) = (a.fields().unwrap_or_default(), b.fields().unwrap_or_default());
        ensure!(
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(x, y)| x.is_called_as(y)),
            DType,
            "{a} and {b} have no common dtype, since their field names or titles differ"
        );
        let mut record =
            RecordBuilder::new().aligned(a.is_aligned_record() || b.is_aligned_record());
        for (x, y) in ours.iter().zip(theirs) {
            record = record
                .push(Field { dtype: promote_types(x.dtype(), y.dtype())?, ..x.clone() }, false);
        }
        record.build()
    }

    fn name(&self) -> String {
        super::name_with_bits("void", self.storage.size())
    }

    fn storage(&self) -> Storage {
        self.storage.clone()
    }

    fn spelling(&self, dtype: &DType) -> Option<String> {
        Some(literal::spelling(dtype))
    }

    fn format(&self, item: Item<'_>, out: &mut dyn fmt::Write) -> Result<()> {
        out.write_char('(')?;
        for (index, part) in parts(item).enumerate() {
            out.write_str(if index == 0 { "" } else { ", " })?;
            write_literal(part, out)?;
        }
        Ok(out.write_str(if self.fields().len() == 1 { ",)" } else { ")" })?)
    }

    fn parse(&self, text: &str, out: ItemMut<'_>) -> Result<()> {
        fill_parts(out, &|mut part| part.parse(text))
    }

    fn text_width(&self) -> Option<usize> {
        // This may well be too few, but it is the length that NumPy casts a record to.
        Some(self.storage.size())
    }

    fn compare(&self, a: Item<'_>, b: Item<'_>) -> Result<Ordering> {
        compare_parts(a, b)
    }

    fn set_number(&self, number: Number, out: ItemMut<'_>) -> Result<()> {
        fill_parts(out, &|mut part| part.set_number(number))
    }

    fn map_byte_order(&self, change: &dyn Fn(ByteOrder) -> ByteOrder) -> Option<DType> {
        let changed = |f: &Field| Field { dtype: f.dtype().map_byte_order(change), ..f.clone() };
        let fields: Vec<_> = self.fields().iter().map(changed).collect();
        if fields == self.fields() {
            return None;
        }
        let storage = Storage::record(fields, self.storage.size(), self.storage.align()).ok()?;
        Some(Self::dtype(storage.sealed(!self.storage.is_plain()), self.aligned))
    }
}

fn parts(item: Item<'_>) -> impl Iterator<Item = Item<'_>> {
    (0..).map_while(move |index| item.part(index))
}

fn compare_parts(a: Item<'_>, b: Item<'_>) -> Result<Ordering> {
    if a.dtype().has_too_many_empty_parts() {
        return Ok(Ordering::Equal);
    }
    let mut orders = parts(a).zip(parts(b)).map(|(a, b)| a.compare(b));
    orders.find(|order| !matches!(order, Ok(Ordering::Equal))).unwrap_or(Ok(Ordering::Equal))
}

fn fill_parts(mut whole: ItemMut<'_>, fill: &dyn Fn(ItemMut<'_>) -> Result<()>) -> Result<()> {
    if whole.dtype().has_too_many_empty_parts() {
        return Ok(());
    }
    let mut results = (0..).map_while(|index| whole.part_mut(index).map(fill));
    results.try_for_each(|result| result)
}
