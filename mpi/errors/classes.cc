#include "mpi/errors/classes.h"

#include <mpi.h>

namespace halyard::mpi {
namespace {

struct StandardClass {
  int value;
  const char* text;
};

#define HALYARD_CLASS(name, meaning) \
  { name, meaning " (" #name ")" }

constexpr StandardClass standard_classes[] = {
    HALYARD_CLASS(MPI_SUCCESS, "no error"),
    HALYARD_CLASS(MPI_ERR_BUFFER, "invalid buffer"),
    HALYARD_CLASS(MPI_ERR_COUNT, "invalid count"),
    HALYARD_CLASS(MPI_ERR_TYPE, "invalid datatype"),
    HALYARD_CLASS(MPI_ERR_TAG, "invalid tag"),
    HALYARD_CLASS(MPI_ERR_COMM, "invalid communicator"),
    HALYARD_CLASS(MPI_ERR_RANK, "invalid rank"),
    HALYARD_CLASS(MPI_ERR_REQUEST, "invalid request"),
    HALYARD_CLASS(MPI_ERR_ROOT, "invalid root"),
    HALYARD_CLASS(MPI_ERR_GROUP, "invalid group"),
    HALYARD_CLASS(MPI_ERR_OP, "invalid operation"),
    HALYARD_CLASS(MPI_ERR_TOPOLOGY, "invalid topology"),
    HALYARD_CLASS(MPI_ERR_DIMS, "invalid dimensions"),
    HALYARD_CLASS(MPI_ERR_ARG, "invalid argument"),
    HALYARD_CLASS(MPI_ERR_UNKNOWN, "unknown error"),
    HALYARD_CLASS(MPI_ERR_TRUNCATE, "message truncated"),
    HALYARD_CLASS(MPI_ERR_OTHER, "error"),
    HALYARD_CLASS(MPI_ERR_INTERN, "internal error"),
    HALYARD_CLASS(MPI_ERR_PENDING, "request still pending"),
    HALYARD_CLASS(MPI_ERR_IN_STATUS, "the statuses hold the errors"),
    HALYARD_CLASS(MPI_ERR_ACCESS, "permission denied"),
    HALYARD_CLASS(MPI_ERR_AMODE, "invalid access mode"),
    HALYARD_CLASS(MPI_ERR_ASSERT, "invalid assertion"),
    HALYARD_CLASS(MPI_ERR_BAD_FILE, "invalid file name"),
    HALYARD_CLASS(MPI_ERR_BASE, "invalid base address"),
    HALYARD_CLASS(MPI_ERR_CONVERSION, "data conversion failed"),
    HALYARD_CLASS(MPI_ERR_DISP, "invalid displacement"),
    HALYARD_CLASS(MPI_ERR_DUP_DATAREP, "data representation already registered"),
    HALYARD_CLASS(MPI_ERR_FILE_EXISTS, "file exists"),
    HALYARD_CLASS(MPI_ERR_FILE_IN_USE, "file in use"),
    HALYARD_CLASS(MPI_ERR_FILE, "invalid file handle"),
    HALYARD_CLASS(MPI_ERR_INFO_KEY, "invalid info key"),
    HALYARD_CLASS(MPI_ERR_INFO_NOKEY, "no such info key"),
    HALYARD_CLASS(MPI_ERR_INFO_VALUE, "invalid info value"),
    HALYARD_CLASS(MPI_ERR_INFO, "invalid info object"),
    HALYARD_CLASS(MPI_ERR_IO, "input or output failed"),
    HALYARD_CLASS(MPI_ERR_KEYVAL, "invalid attribute key"),
    HALYARD_CLASS(MPI_ERR_LOCKTYPE, "invalid lock type"),
    HALYARD_CLASS(MPI_ERR_NAME, "no such service name"),
    HALYARD_CLASS(MPI_ERR_NO_MEM, "out of memory"),
    HALYARD_CLASS(MPI_ERR_NOT_SAME, "arguments differ between ranks"),
    HALYARD_CLASS(MPI_ERR_NO_SPACE, "no space left"),
    HALYARD_CLASS(MPI_ERR_NO_SUCH_FILE, "no such file"),
    HALYARD_CLASS(MPI_ERR_PORT, "invalid port name"),
    HALYARD_CLASS(MPI_ERR_QUOTA, "quota exceeded"),
    HALYARD_CLASS(MPI_ERR_READ_ONLY, "read-only file or file system"),
    HALYARD_CLASS(MPI_ERR_RMA_ATTACH, "memory cannot be attached"),
    HALYARD_CLASS(MPI_ERR_RMA_CONFLICT, "conflicting accesses to a window"),
    HALYARD_CLASS(MPI_ERR_RMA_RANGE, "access outside the window"),
    HALYARD_CLASS(MPI_ERR_RMA_SHARED, "memory cannot be shared"),
    HALYARD_CLASS(MPI_ERR_RMA_SYNC, "wrong synchronisation of a window"),
    HALYARD_CLASS(MPI_ERR_SERVICE, "invalid service name"),
    HALYARD_CLASS(MPI_ERR_SIZE, "invalid size"),
    HALYARD_CLASS(MPI_ERR_SPAWN, "processes could not be spawned"),
    HALYARD_CLASS(MPI_ERR_UNSUPPORTED_DATAREP, "unsupported data representation"),
    HALYARD_CLASS(MPI_ERR_UNSUPPORTED_OPERATION, "unsupported operation"),
    HALYARD_CLASS(MPI_ERR_WIN, "invalid window"),
    HALYARD_CLASS(MPI_ERR_RMA_FLAVOR, "wrong flavour of window"),
    HALYARD_CLASS(MPI_ERR_PROC_ABORTED, "a peer has aborted"),
    HALYARD_CLASS(MPI_ERR_VALUE_TOO_LARGE, "value too large"),
    HALYARD_CLASS(MPI_ERR_SESSION, "invalid session"),
    HALYARD_CLASS(MPI_ERR_ERRHANDLER, "invalid error handler"),
    HALYARD_CLASS(MPI_ERR_ABI, "wrong use of the ABI"),
    HALYARD_CLASS(MPI_T_ERR_CANNOT_INIT, "the tool interface cannot be started"),
    HALYARD_CLASS(MPI_T_ERR_NOT_ACCESSIBLE, "not accessible now"),
    HALYARD_CLASS(MPI_T_ERR_NOT_INITIALIZED, "the tool interface is not started"),
    HALYARD_CLASS(MPI_T_ERR_NOT_SUPPORTED, "not supported by the tool interface"),
    HALYARD_CLASS(MPI_T_ERR_MEMORY, "out of memory"),
    HALYARD_CLASS(MPI_T_ERR_INVALID, "invalid use of the tool interface"),
    HALYARD_CLASS(MPI_T_ERR_INVALID_INDEX, "invalid index"),
    HALYARD_CLASS(MPI_T_ERR_INVALID_ITEM, "invalid item"),
    HALYARD_CLASS(MPI_T_ERR_INVALID_SESSION, "invalid performance session"),
    HALYARD_CLASS(MPI_T_ERR_INVALID_HANDLE, "invalid handle"),
    HALYARD_CLASS(MPI_T_ERR_INVALID_NAME, "invalid name"),
    HALYARD_CLASS(MPI_T_ERR_OUT_OF_HANDLES, "no handles left"),
    HALYARD_CLASS(MPI_T_ERR_OUT_OF_SESSIONS, "no performance sessions left"),
    HALYARD_CLASS(MPI_T_ERR_CVAR_SET_NOT_NOW, "the variable cannot be set now"),
    HALYARD_CLASS(MPI_T_ERR_CVAR_SET_NEVER, "the variable can no longer be set"),
    HALYARD_CLASS(MPI_T_ERR_PVAR_NO_WRITE, "the variable cannot be written or reset"),
    HALYARD_CLASS(MPI_T_ERR_PVAR_NO_STARTSTOP, "the variable cannot be started or stopped"),
    HALYARD_CLASS(MPI_T_ERR_PVAR_NO_ATOMIC, "the variable cannot be read and reset at once"),
    HALYARD_CLASS(MPI_ERR_LASTCODE, "last predefined error code"),
};

}  // namespace

std::optional<std::string> describe_standard_class(int error_class) {
  for (const auto& [value, text] : standard_classes) {
    if (value == error_class) return text;
  }
  return std::nullopt;
}

}  // namespace halyard::mpi
