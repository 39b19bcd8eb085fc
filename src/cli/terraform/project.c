/* The project in the current folder, and the changes that are being made to it. */
#include "cli/terraform/project.h"

#include "cli/print.h"
#include "cli/process.h"

void project_open(TerraformProject *project, const char *unit)
{
    *project = (TerraformProject){ .transaction = transaction_new() };
    project->lock = lock_file_load(LOCK_FILE, &project->problems);
    if (unit) {
        g_autofree char *path = g_build_filename(unit, LOCK_FILE, NULL);
        project->unit_lock = lock_file_load(path, &project->problems);
    }
}

void project_close(TerraformProject *project)
{
    g_clear_pointer(&project->transaction, transaction_cancel);
    g_clear_pointer(&project->unit_lock, lock_file_free);
    g_clear_pointer(&project->lock, lock_file_free);
    problems_clear(&project->problems);
}

/* The lock files are written last, so that they are unchanged if we are killed before this. */
static bool finish(TerraformProject *project, bool *changed)
{
    lock_file_save(project->lock, project->transaction);
    if (project->unit_lock)
        lock_file_save(project->unit_lock, project->transaction);
    *changed = !transaction_is_empty(project->transaction);

    g_autoptr(GError) error = NULL;
    if (transaction_finish(g_steal_pointer(&project->transaction), &error))
        return true;
    print_message("%s", error->message);
    return false;
}

bool project_save(TerraformProject *project, bool *changed)
{
    problems_print(&project->problems);
    if (project->problems.n_refusals == 0 && !process_caught_signal() && finish(project, changed))
        return true;
    print_message("nothing was changed");
    return false;
}

void project_refuse_links(TerraformProject *project, const char *path, unsigned n_parts)
{
    if (n_parts == 0 || project->problems.n_refusals > 0)
        return;
    if (g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        problems_refuse(&project->problems, NULL,
                        "%s is a symbolic link, so other projects may share what is in it: "
                        "make it a folder",
                        path);

    g_autofree char *parent = g_path_get_dirname(path);
    project_refuse_links(project, parent, n_parts - 1);
}

const char *project_data_folder(void)
{
    const char *folder = g_getenv("TF_DATA_DIR");
    return folder && *folder ? folder : ".terraform";
}
