"""The kinds of argument: what each is in C, how it is checked, and what the C++ core receives."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    c: str
    core: str
    # An expression of mpi/api/arguments.h that checks and converts an input. {value} is the argument, {name} its
    # quoted name, and {comm} the call's communicator.
    check: str = "{value}"
    # The C type in large-count forms, where it differs.
    large: str = ""
    # The C++ type of an output, where it differs, and the expression that makes the C value of it.
    result: str = ""
    publish: str = "{value}"
    # For a handle: what an output is set to when the call fails.
    null: str = ""

    def c_type(self, large: bool) -> str:
        return self.large if large and self.large else self.c


def handle(c: str, core: str, check: str = "") -> Kind:
    return Kind(c, f"{core}&", check or f"resolve<{core}>({{value}}, {{name}})", result=f"Ref<{core}>",
                publish="publish({value})", null=f"Handles<{core}>::null()")


def callback(c: str, core: str, large: str = "") -> Kind:
    return Kind(f"{c}*", core, "c_callback({value})", large=f"{large}*" if large else "")


def plain(c: str) -> Kind:
    return Kind(c, c)


def wide(c: str, large: str, check: str = "{value}") -> Kind:
    return Kind(c, "Count", check, large=large, publish="narrow<{c}>({value}, {name})")


KINDS: dict[str, Kind] = {
    "int": plain("int"),
    "bool": Kind("int", "bool", "{value} != 0"),
    "char": plain("char"),
    "size": Kind("int", "int", "not_negative({value}, {name}, MPI_ERR_ARG)"),
    "length": Kind("int", "int", "not_negative({value}, {name}, MPI_ERR_COUNT)"),
    # As an output, a count that does not fit becomes MPI_UNDEFINED; for the other wide kinds that is an error.
    "count": Kind("int", "Count", "not_negative({value}, {name}, MPI_ERR_COUNT)", large="MPI_Count",
                  publish="narrow_or_undefined<{c}>({value})"),
    "wide_int": wide("int", "MPI_Count"),
    "wide_size": wide("int", "MPI_Count", "not_negative({value}, {name}, MPI_ERR_ARG)"),
    "wide_displacement": wide("int", "MPI_Aint"),
    "wide_address": wide("MPI_Aint", "MPI_Count"),
    "address": Kind("MPI_Aint", "Count"),
    "big_count": Kind("MPI_Count", "Count"),
    "destination": Kind("int", "int", "checked_destination({value}, {name}, {comm})"),
    "source": Kind("int", "int", "checked_source({value}, {name}, {comm})"),
    "root": Kind("int", "int", "checked_root({value}, {comm})"),
    "tag": Kind("int", "int", "not_negative({value}, {name}, MPI_ERR_TAG)"),
    "tag_or_any": Kind("int", "int", "checked_tag_or_any({value}, {name})"),
    "in_buffer": plain("const void*"),
    "buffer": plain("void*"),
    # A value that MPI only stores or hands back. As an output its C type is still void*.
    "pointer": plain("void*"),
    "string": Kind("const char*", "std::string_view", "not_null({value}, {name})"),
    "main_argc": plain("int*"),
    "main_argv": plain("char***"),
    "argv": plain("char**"),
    "rank_ranges": Kind("int (*{})[3]", "const RankRange*"),
    # Arrays, but declared as pointers: compilers warn if MPI_UNWEIGHTED is passed for an array.
    "weights": plain("const int*"),
    "new_weights": plain("int*"),
    "status": Kind("const MPI_Status*", "const MPI_Status&", "*not_null({value}, {name})"),
    "changed_status": Kind("MPI_Status*", "MPI_Status&", "*not_null({value}, {name})"),
    # One status or an array to fill; null if the caller ignores it.
    "new_status": plain("MPI_Status*"),
    "request": Kind("MPI_Request", "MPI_Request", null="MPI_REQUEST_NULL"),
    "message": Kind("MPI_Message", "MPI_Message", null="MPI_MESSAGE_NULL"),
    "comm": handle("MPI_Comm", "Comm"),
    # Significant only at some ranks, so the core resolves it.
    "unchecked_comm": plain("MPI_Comm"),
    "group": handle("MPI_Group", "Group"),
    "type": handle("MPI_Datatype", "Datatype"),
    "committed_type": handle("MPI_Datatype", "Datatype", "committed_type({value}, {name})"),
    "unchecked_type": plain("MPI_Datatype"),
    "op": handle("MPI_Op", "Op"),
    "info": handle("MPI_Info", "Info"),
    "hints": Kind("MPI_Info", "const Info*", "optional_info({value}, {name})"),
    "errhandler": handle("MPI_Errhandler", "Errhandler"),
    "user_function": callback("MPI_User_function", "UserFunction", large="MPI_User_function_c"),
    "comm_copy_function": callback("MPI_Comm_copy_attr_function", "CopyFunction"),
    "type_copy_function": callback("MPI_Type_copy_attr_function", "CopyFunction"),
    "comm_delete_function": callback("MPI_Comm_delete_attr_function", "DeleteFunction"),
    "type_delete_function": callback("MPI_Type_delete_attr_function", "DeleteFunction"),
    "comm_error_function": callback("MPI_Comm_errhandler_function", "ErrorFunction"),
    "enumeration": handle("MPI_T_enum", "Enumeration"),
    "cvar_handle": handle("MPI_T_cvar_handle", "ControlHandle"),
    "pvar_session": handle("MPI_T_pvar_session", "PerformanceSession"),
    "pvar_handle": handle("MPI_T_pvar_handle", "PerformanceHandle"),
    "pvar_handle_or_all": plain("MPI_T_pvar_handle"),
    "event_registration": handle("MPI_T_event_registration", "EventRegistration"),
    "event_instance": handle("MPI_T_event_instance", "EventInstance"),
    "safety": plain("MPI_T_cb_safety"),
    "source_order": plain("MPI_T_source_order"),
    "event_function": plain("MPI_T_event_cb_function*"),
    "event_free_function": plain("MPI_T_event_free_cb_function*"),
    "event_dropped_function": plain("MPI_T_event_dropped_cb_function*"),
}
