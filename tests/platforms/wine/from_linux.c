/* A Windows program that has Linux's PROGRAM do its work: see from_linux.py. It stands in for git.exe and sh.exe.
 *
 * Wine can start a Linux program, but neither waits for it nor connects pipes to it. So the call and its result pass
 * through files in a folder of their own. All input is read before the program starts, so nobody can converse with it.
 */
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

#define LONGEST 4096
#define MOST_WAIT_MS 120000

static wchar_t job[MAX_PATH];

static wchar_t *in_job(const wchar_t *name) {
    static wchar_t path[MAX_PATH];
    swprintf(path, MAX_PATH, L"%ls\\%ls", job, name);
    return path;
}

static void put(FILE *file, const wchar_t *word) {
    fwrite(word, sizeof *word, wcslen(word) + 1, file);
}

static void pour(FILE *from, FILE *to) {
    char block[65536];
    size_t size;
    while ((size = fread(block, 1, sizeof block, from))) fwrite(block, 1, size, to);
}

static void write_call(int argc, wchar_t **argv) {
    wchar_t folder[LONGEST];
    GetCurrentDirectoryW(LONGEST, folder);
    FILE *file = _wfopen(in_job(L"arguments"), L"wb");
    put(file, folder);
    put(file, PROGRAM);
    for (int i = 1; i < argc; i++) put(file, argv[i]);
    fclose(file);

    file = _wfopen(in_job(L"environment"), L"wb");
    for (wchar_t *entry = GetEnvironmentStringsW(); *entry; entry += wcslen(entry) + 1) put(file, entry);
    fclose(file);

    file = _wfopen(in_job(L"stdin"), L"wb");
    DWORD kind = GetFileType(GetStdHandle(STD_INPUT_HANDLE));
    if (kind == FILE_TYPE_PIPE || kind == FILE_TYPE_DISK) pour(stdin, file);
    fclose(file);
}

static BOOL start_linux_side(void) {
    char *(CDECL *unix_name)(const wchar_t *) =
        (void *)GetProcAddress(GetModuleHandleA("kernel32"), "wine_get_unix_file_name");
    const wchar_t *python = L"Z:\\usr\\bin\\python3";
    wchar_t line[LONGEST];
    swprintf(line, LONGEST, L"%ls -IS \"%hs\" \"%hs\"", python, unix_name(L"C:\\linux\\from_linux.py"), unix_name(job));
    STARTUPINFOW startup = {sizeof startup};
    PROCESS_INFORMATION process;
    return CreateProcessW(python, line, NULL, NULL, FALSE, DETACHED_PROCESS, NULL, L"C:\\", &startup, &process);
}

static int wait_for_status(void) {
    int status = 128;
    for (DWORD start = GetTickCount(); GetTickCount() - start < MOST_WAIT_MS; Sleep(10)) {
        FILE *file = _wfopen(in_job(L"status"), L"rb");
        if (file) {
            fscanf(file, "%d", &status);
            fclose(file);
            break;
        }
    }
    return status;
}

static void pass_on(const wchar_t *name, FILE *to) {
    FILE *file = _wfopen(in_job(name), L"rb");
    if (file) {
        pour(file, to);
        fclose(file);
    }
}

int wmain(int argc, wchar_t **argv) {
    for (int descriptor = 0; descriptor < 3; descriptor++) _setmode(descriptor, _O_BINARY);
    swprintf(job, MAX_PATH, L"C:\\linux\\%lu-%lu", GetCurrentProcessId(), GetTickCount());
    CreateDirectoryW(job, NULL);

    write_call(argc, argv);
    int status = start_linux_side() ? wait_for_status() : 127;
    pass_on(L"stdout", stdout);
    pass_on(L"stderr", stderr);

    const wchar_t *names[] = {L"arguments", L"environment", L"stdin", L"stdout", L"stderr", L"status"};
    for (size_t i = 0; i < ARRAYSIZE(names); i++) DeleteFileW(in_job(names[i]));
    RemoveDirectoryW(job);
    return status;
}
