#pragma once

#include <functional>
#include <string>

#include "base/site_records.hpp"
#include "fields/field.hpp"
#include "tasks/task.hpp"

/// Several fields of one type travel as one object, whose record has theirs one after another.
namespace modqcd {

/// `part` may return the same field each time, filled anew.
SiteRecords joined_records(int parts, const std::function<Field(int number)>& part);

void copy_part_from_records(const Field& field, const SiteRecords& joined, int number);

/// The ObjectType of SliceVectors with `count` vectors. They are sent in bunches of four.
ObjectType slice_vectors_object(std::string name, int count);

}  // namespace modqcd
